import type { Memory } from "ingat";

/** Run with the operator's key. Every tenant may read the help pages, and only Acme its contract. */
export async function publishPages({ knowledge }: Memory): Promise<void> {
  await knowledge.add("help", { id: "refunds.md", text: "# Refunds\n\nA refund reaches your card within five days." });
  await knowledge.share("help", "all");

  await knowledge.add("acme", { id: "contract.md", text: "# Refunds\n\nAcme's customers get a refund with no fee." });
  await knowledge.share("acme", [{ tenant: "acme" }]);
}
