import { getMemory, setting } from "../../../memory";

export const maxDuration = 300;

/** Does what the worker would: expiry, archiving and idle sessions, then the work that requests left behind. */
export async function GET(request: Request) {
  if (request.headers.get("authorization") !== `Bearer ${setting("CRON_SECRET")}`) {
    return Response.json({ error: "Only the scheduler may call this." }, { status: 401 });
  }
  const memory = await getMemory();
  const maintained = await memory.maintain();
  return Response.json({ maintained, backlog: await memory.settle() });
}
