import { describe, expect, it } from "vitest";
import { ErrorText, errorLines } from "../../src/core/error-text.ts";

const same = (before, now) => new ErrorText(now).holds(errorLines(before));
const python = (file, error) =>
  `Traceback (most recent call last):\n  File "${file}", line 3, in <module>\n    import x\n${error}`;
const npm = (script) =>
  `npm error Missing script: "${script}"\nnpm error To see a list of scripts, run:\nnpm error   npm run`;
const vitest = (test, error) =>
  ` FAIL  src/a.test.ts > ${test}\n${error}\n ❯ src/a.test.ts:4:9\n Tests  1 failed | 3 passed`;

describe("an error's text", () => {
  it.each([
    [
      "Exit code 1\nError: connect ECONNREFUSED 127.0.0.1:5432\n    at /a/b.js:1:2",
      "Error: connect ECONNREFUSED ::1:6543",
    ],
    ["Error: connect ECONNREFUSED 10.0.0.1:5432", "Tests fail again, with connect ECONNREFUSED db.internal:5433. Why?"],
    [
      "Error: listen EADDRINUSE: address already in use :::3000",
      "\x1b[31mError: listen EADDRINUSE: address already in use 0.0.0.0:8080\x1b[0m",
    ],
    [
      "ENOENT: no such file or directory, open '/home/ana/my app/.env'",
      String.raw`Error: ENOENT: no such file or directory, open 'C:\Users\Bo Li\.env'`,
    ],
    [
      "[2026-01-02T03:04:05.678Z] ERROR lock held by pid 41 since 03:00",
      "[2026-11-12 13:14:15] ERROR lock held by pid 90210 since 13:00:07",
    ],
    [
      "Mon Jan 5 10:00:01 2026 fatal: cannot write to /tmp/x1/out",
      "Tue Feb 10 11:00:01 2026 fatal: cannot write to ./build/out",
    ],
    [
      "src/a.ts(3,1): error TS2307: Cannot find module 'zod'.",
      "lib/deep/b.ts:30:12 - error TS2307: Cannot find module 'zod'.",
    ],
    [
      python("/a/x.py", "ModuleNotFoundError: No module named 'yaml'"),
      python("/b/y.py", "ModuleNotFoundError: No module named 'yaml'"),
    ],
    ["bash: line 1: jq: command not found", "/bin/bash: line 7: jq: command not found"],
    [
      "GET https://api.shop.test:8443/v1/a?x=1 returned 401 (req_8f3a9c2e71bd)",
      "GET https://api.shop.test/v1/b returned 401 (req_00aa11bb22cc)",
    ],
    ["Error: Order 1234 is locked after 30s", "Order 87 is locked after 1.5s"],
    ["Error: Unauthorized", "Unauthorized"],
    ["Verbindung zu 10.0.0.1:80 abgelehnt", "Verbindung zu 10.0.0.7:81 abgelehnt"],
    [
      vitest("adds", "Error: connect ECONNREFUSED 127.0.0.1:1"),
      vitest("pays", "Error: connect ECONNREFUSED 127.0.0.1:2"),
    ],
    [vitest("adds", "AssertionError: expected 3 to be 4"), vitest("adds", "AssertionError: expected 3 to be 4")],
  ])("is known again %#", (before, now) => expect(same(before, now)).toBe(true));

  it.each([
    ["Error: Cannot find module 'lodash'", "Error: Cannot find module 'express'"],
    ["Error: Cannot find module '/a/b.js'", "Error: Cannot find module 'express'"],
    ["Error: Cannot find module '@a/core'", "Error: Cannot find module '@b/core'"],
    ["Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ETIMEDOUT 127.0.0.1:5432"],
    ["Request failed with status code 401", "Request failed with status code 500"],
    ["bash: jq: command not found", "bash: rg: command not found"],
    ["Error: Unauthorized", "Add a page for unauthorized visitors"],
    ["Exit code 1", "Exit code 1"],
    [npm("build"), npm("lint")],
    [
      "Error: no disk\nELIFECYCLE Command failed with exit code 1.",
      "Error: no net\nELIFECYCLE Command failed with exit code 1.",
    ],
    ["error: the release step broke\nerror: no signing key", "error: the release step broke\nerror: tag exists"],
    [
      vitest("adds", "AssertionError: expected true to be false"),
      vitest("pays", "AssertionError: expected true to be false"),
    ],
  ])("is told from another %#", (before, now) => expect(same(before, now)).toBe(false));
});
