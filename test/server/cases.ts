import { ana, procedure } from "./world.ts";

const wholeBank = ["full", "bank"];

/** The kinds of key that are let in, the weakest first. It is stated here, apart from the server's own rules. */
const audiences = {
  readScope: ["scopeReader", "scope", "reader", ...wholeBank],
  writeScope: ["scope", ...wholeBank],
  readSchemas: ["scopeReader", "otherScope", "narrowerScope", "scope", "reader", ...wholeBank],
  readBank: ["reader", ...wholeBank],
  writeBank: wholeBank.toReversed(),
  readStore: ["reader", "full"],
};

const own =
  (admits) =>
  (input = {}) => ({ admits, body: (world) => ({ scope: ana, ...resolve(input, world) }) });
const wide =
  (admits) =>
  (input = {}) => ({ admits, body: (world) => resolve(input, world) });
const resolve = (input, world) => (typeof input === "function" ? input(world) : input);

const [read, write] = [own(audiences.readScope), own(audiences.writeScope)];
const [readBank, writeBank] = [wide(audiences.readBank), wide(audiences.writeBank)];

const events = [{ text: "I live in Lyon" }];
const chat = { id: "chat" };
const docs = { collection: "docs" };

/** A valid call of each operation on the seeded world, and who may make it. */
export const cases = {
  record: write({ events }),
  remember: write({ events }),
  "events.list": read(),
  "events.get": read({ id: "event" }),
  search: read({ query: "Lyon", kinds: ["event", "fact", "document"] }),
  "scopes.search": wide(audiences.readScope)({ query: "Lyon", containing: ana }),
  context: read({ query: "Lyon" }),
  profile: read({ id: "user" }),
  profiles: read(),
  setProfile: write({ id: "user", values: { city: "Nice" } }),
  history: read({ memory: "fact" }),
  "memories.create": write({ text: "I like rain" }),
  "memories.get": read({ id: "fact" }),
  "memories.list": read(),
  "memories.update": write({ id: "fact", value: "I like coffee" }),
  "memories.delete": write({ id: "fact" }),
  "memories.rollback": write(({ revision }) => ({ id: "fact", revision })),
  "conversation.read": read({ text: "User: Hello" }),
  "entities.list": read(),
  "entities.get": read({ entity: "Dewi" }),
  "entities.set": write({ entity: "Dewi", attributes: { job: "surgeon" } }),
  "entities.update": write({ entity: "Dewi", type: "person" }),
  "entities.merge": write({ entity: "Dewi", into: "Tom" }),
  "entities.unmerge": write(({ merged }) => ({ entity: merged })),
  "sessions.create": write(),
  "sessions.list": read(),
  "sessions.get": read(chat),
  "sessions.state": read(chat),
  "sessions.update": write({ ...chat, state: { step: 1 } }),
  "sessions.append": write({ ...chat, events }),
  "sessions.transcript": read(chat),
  "sessions.window": read(chat),
  "sessions.pop": write(chat),
  "sessions.clear": write(chat),
  "sessions.end": write(chat),
  "sessions.summary": read(chat),
  "procedures.create": write({ ...procedure, name: "Book a flight" }),
  "procedures.list": read(),
  "procedures.find": read({ task: "Book a train" }),
  "procedures.fixes": read({ error: "Error: no such train" }),
  "procedures.learn": write({ session: "chat" }),
  "procedures.outcome": write(({ procedureId }) => ({ id: procedureId, outcome: "success" })),
  "values.put": write({ key: "key", value: 2 }),
  "values.get": read({ key: "key" }),
  "values.delete": write({ key: "key" }),
  "values.search": read(),
  "values.namespaces": read(),
  "knowledge.add": writeBank({ ...docs, documents: [{ id: "new", text: "Trains" }] }),
  "knowledge.search": readBank({ query: "Lyon" }),
  "knowledge.get": readBank({ ...docs, id: "doc" }),
  "knowledge.list": readBank(docs),
  "knowledge.remove": writeBank({ ...docs, ids: ["doc"] }),
  "knowledge.collections": readBank(),
  "knowledge.share": writeBank({ ...docs, readers: "all" }),
  "knowledge.drop": writeBank(docs),
  "knowledge.reindex": writeBank(docs),
  restore: write({ all: true }),
  maintain: writeBank(),
  export: read(),
  import: writeBank({ records: [{ record: "header", format: "ingat", version: 1 }] }),
  "import.events": write({ events }),
  forget: write({ all: true }),
  "scopes.forget": wide(audiences.writeScope)({ containing: ana }),
  scopes: wide(["scopeReader", "narrowerScope", ...audiences.readScope])({ containing: ana }),
  changes: wide(["scopeReader", "narrowerScope", ...audiences.readScope])({ containing: ana }),
  settle: write(),
  status: read(),
  retry: write(),
  relearn: write(),
  open: wide(audiences.readSchemas)(),
  config: wide(audiences.readSchemas)(),
  configure: writeBank({ flush: { count: 3 } }),
  "banks.list": wide(audiences.readStore)(),
  "banks.delete": writeBank(),
};
