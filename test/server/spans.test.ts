import { context, SpanStatusCode, trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { expect, it, onTestFinished } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { freshStore } from "../support/stores.ts";

const person = { user_id: "zorvak" };

function installProvider() {
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  onTestFinished(() => {
    trace.disable();
    context.disable();
  });
  const named = (name) => exporter.getFinishedSpans().find((span) => span.name === name);
  const contents = () =>
    JSON.stringify(exporter.getFinishedSpans().map((span) => [span.name, span.attributes, span.events, span.status]));
  return { named, contents };
}

it("traces calls, learning and model calls for a host that has a provider, without users' text", async () => {
  const model = scriptedModel([{ when: "Zorvak", facts: ["I live in Zorvak"] }]);
  const memory = await freshStore("sqlite").open({ model });
  const scope = memory.scope(person);
  const { named, contents } = installProvider();
  await trace.getTracer("host").startActiveSpan("request", async (span) => {
    await scope.record({ id: "zorvak", text: "I live in Zorvak" });
    await memory.settle();
    await scope.search("Zorvak");
    await scope.context("Zorvak");
    span.end();
  });

  const parentOf = (name) => named(name).parentSpanContext?.spanId;
  for (const name of ["ingat.record", "ingat.search", "ingat.context"])
    expect(parentOf(name)).toBe(named("request").spanContext().spanId);
  expect(parentOf("ingat.job.learn")).toBeUndefined();
  expect(parentOf(`chat ${model.id}`)).toBe(named("ingat.job.learn").spanContext().spanId);
  expect(named(`chat ${model.id}`).attributes["gen_ai.usage.input_tokens"]).toBeGreaterThan(0);
  expect(contents()).not.toMatch(/zorvak/i);
});

it("gives a failure's code, and not its message", async () => {
  const model = scriptedModel(() => Promise.reject(new Error("Cannot read: I live in Zorvak")));
  const scope = (await freshStore("sqlite").open({ model })).scope(person);
  const { named, contents } = installProvider();
  const { code } = await scope.remember("I live in Zorvak").catch((error) => error);
  expect(named("ingat.job.learn")).toMatchObject({ status: { code: SpanStatusCode.ERROR } });
  expect(named("ingat.remember").attributes).toEqual({ "ingat.bank": "default", "error.type": code });
  expect(contents()).not.toMatch(/zorvak/i);
});
