// An agent learns how a task is done from one session, and uses that with every user.
import { openMemory } from "ingat";
import { scriptedModel } from "ingat/testing";

const model = scriptedModel([
  {
    when: "refund",
    procedure: {
      name: "Refund an order",
      when: "A customer wants a refund",
      steps: ["Call find_order with the order's number", "Call issue_refund if it was paid"],
    },
  },
]);
const memory = await openMemory({ store: ":memory:", model, embedder: false });
const agent = memory.scope({ agent_id: "support" });

await agent
  .session("ticket")
  .append([
    "Please refund order 5531.",
    { type: "tool_call", role: "assistant", payload: { name: "find_order", arguments: { number: 5531 } } },
    { role: "tool", payload: { paid: true } },
    { type: "tool_call", role: "assistant", payload: { name: "issue_refund", arguments: { number: 5531 } } },
    { role: "tool", payload: { refunded: true } },
  ]);
await agent.procedures.learn("ticket");

const budi = memory.scope({ user_id: "budi" }, { alsoRead: [agent.scope] });
for (const { id, name, steps } of await budi.procedures.find("I would like a refund")) {
  const { successes } = await agent.procedures.outcome(id, "success");
  console.log(name, steps, `Successes: ${successes}`);
}

await memory.close();
