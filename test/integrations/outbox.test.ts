import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { IngatError } from "../../src/index.ts";
import { Writer } from "../../src/integrations/outbox.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function setUp() {
  const errors = [];
  const report = (error) => errors.push(error.message);
  return { errors, writerFor: (user_id) => new Writer({ scope: { user_id }, report }) };
}

const failing = (code, facts) => vi.fn().mockRejectedValue(new IngatError(code, "No.", facts));

it("gives a late write the time when it was first made", async () => {
  const { writerFor, errors } = setUp();
  const [write, time] = [failing("store_unavailable"), new Date()];
  writerFor("ana").add(write);
  await vi.advanceTimersByTimeAsync(60_000);
  write.mockResolvedValue();
  await vi.advanceTimersByTimeAsync(5000);
  expect(write.mock.calls.at(0)).toEqual([{}]);
  expect(write.mock.calls.at(-1)).toEqual([{ time }]);
  expect(errors).toEqual(["No."]);
  expect(vi.getTimerCount()).toBe(0);
});

it("gives up after ten minutes, and says so", async () => {
  const { writerFor, errors } = setUp();
  const write = failing("server_unavailable");
  writerFor("ana").add(write);
  await vi.runAllTimersAsync();
  expect(write.mock.calls.length).toBeLessThan(130);
  expect(errors).toEqual(["No.", "A turn was not recorded. No."]);
});

it("does not repeat a write that is refused, and lets the next one through", async () => {
  const { writerFor, errors } = setUp();
  const [writer, refused, next] = [writerFor("ana"), failing("forbidden"), vi.fn()];
  writer.add(refused);
  writer.add(next);
  await vi.runAllTimersAsync();
  expect([refused, next].map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
  expect(errors).toEqual(["A turn was not recorded. No."]);
});

it("waits as long as the server asks, and holds up no other scope", async () => {
  const { writerFor } = setUp();
  const [limited, other] = [failing("rate_limited", { retryAfterMs: 30_000 }), vi.fn()];
  writerFor("ana").add(limited);
  await vi.advanceTimersByTimeAsync(1000);
  writerFor("bo").add(other);
  await vi.advanceTimersByTimeAsync(28_000);
  expect([limited, other].map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
});

it("holds at most 1,000 writes of a scope", async () => {
  const { writerFor, errors } = setUp();
  const [writer, write] = [writerFor("ana"), failing("store_unavailable")];
  for (let count = 0; count < 1001; count++) writer.add(write);
  await vi.advanceTimersByTimeAsync(1);
  expect(errors.at(-1)).toMatch(/not recorded\. 1000 writes/);
  write.mockClear().mockResolvedValue();
  await vi.runAllTimersAsync();
  expect(write).toHaveBeenCalledTimes(1000);
});
