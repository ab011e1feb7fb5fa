import { said, turn } from "./support.ts";

/** A scope's memory and session, with a request for each route that reaches them. */
export async function furnish(api, bank, scope) {
  const created = await api.post(`${bank}/memories`, { fact: `A secret of ${scope.user_id}`, scope });
  const opened = await api.post(`${bank}/sessions`, { userId: scope.user_id });
  const [memory, session] = [created.response.name, opened.response.name];
  await api.post(`${session}:appendEvent`, turn(`I like tea, says ${scope.user_id}`));
  const generated = await api.post(`${bank}/memories:generate`, { vertexSessionSource: { session } });
  const [revision] = (await api.get(`${memory}/revisions`)).memoryRevisions;
  const contents = { scope, directContentsSource: { events: [said("Hello")] } };
  return {
    "POST banks": ["reasoningEngines"],
    "GET banks": ["reasoningEngines"],
    "GET banks/{}": [bank],
    "PATCH banks/{}": [bank, { displayName: "New" }],
    "GET banks/{}/operations/{}": [generated.name],
    "POST banks/{}:ingestEvents": [`${bank}:ingestEvents`, contents],
    "POST banks/{}/memories:ingestEvents": [`${bank}/memories:ingestEvents`, contents],
    "POST banks/{}/memories:generate": [`${bank}/memories:generate`, contents],
    "POST banks/{}/memories:retrieve": [`${bank}/memories:retrieve`, { scope }],
    "POST banks/{}/memories:retrieveProfiles": [`${bank}/memories:retrieveProfiles`, { scope }],
    "POST banks/{}/memories": [`${bank}/memories`, { fact: "New", scope }],
    "GET banks/{}/memories": [`${bank}/memories`],
    "GET banks/{}/memories/{}": [memory],
    "PATCH banks/{}/memories/{}": [memory, { fact: "Changed" }],
    "POST banks/{}/memories/{}:rollback": [`${memory}:rollback`, { targetRevisionId: revision.name }],
    "GET banks/{}/memories/{}/revisions": [`${memory}/revisions`],
    "GET banks/{}/memories/{}/revisions/{}": [revision.name],
    "GET banks/{}/memories/{}/operations/{}": [created.name],
    "DELETE banks/{}/memories/{}": [memory],
    "POST banks/{}/memories:purge": [
      `${bank}/memories:purge`,
      { filter: `scope.user_id=${scope.user_id}`, force: true },
    ],
    "POST banks/{}/sessions": [`${bank}/sessions`, { userId: scope.user_id }],
    "GET banks/{}/sessions": [`${bank}/sessions`],
    "GET banks/{}/sessions/{}": [session],
    "PATCH banks/{}/sessions/{}": [session, { displayName: "New" }],
    "POST banks/{}/sessions/{}:appendEvent": [`${session}:appendEvent`, turn("Hello")],
    "GET banks/{}/sessions/{}/events": [`${session}/events`],
    "GET banks/{}/sessions/{}/operations/{}": [opened.name],
    "DELETE banks/{}/sessions/{}": [session],
    "DELETE banks/{}": [bank, { force: true }],
  };
}
