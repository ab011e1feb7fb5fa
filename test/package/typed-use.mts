// Compiled against the installed package, to show that its types reach a user's program.
import { IngatError, type Memory, openMemory, type ScopedMemory } from "ingat";
import { connectMemory } from "ingat/client";
import { hashEmbedder, manualClock, scriptedModel } from "ingat/testing";
import { z } from "zod";

const profiles = { user: z.object({ city: z.string(), level: z.enum(["new", "expert"]) }) };
const memory = await openMemory({ profiles, model: scriptedModel(), embedder: hashEmbedder(), clock: manualClock() });
const ana = memory.scope({ user_id: "ana" });

(await ana.profile("user")).level satisfies "new" | "expert" | undefined;
(await ana.profiles()).user.city satisfies string | undefined;
(await ana.search("city", { limit: 3, kinds: ["fact"] }))[0]?.score satisfies number | undefined;
await ana.record([{ text: "hi", time: new Date() }, "hello"]);
await ana.setProfile("user", { city: null }, { time: "2026-01-01" });
new IngatError("conflict", "taken").retryable satisfies boolean;

memory satisfies Memory;
ana satisfies ScopedMemory;
(await (await openMemory()).scope({ user_id: "ana" }).profile("stored")).city?.toString();

// @ts-expect-error Every field is optional.
(await ana.profile("user")).city satisfies string;
// @ts-expect-error The value is not in the enum.
await ana.setProfile("user", { level: "guru" });
// @ts-expect-error There is no such role.
await ana.record({ text: "hi", role: "human" });

const remote = await connectMemory({ url: "http://127.0.0.1:8080", profiles });
(await remote.scope({ user_id: "ana" }).profile("user")).city satisfies string | undefined;
