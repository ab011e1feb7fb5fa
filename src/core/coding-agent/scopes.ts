import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

/** The user's own rules, which are read along with every project. */
export function userScope(): { user_id: string } {
  try {
    return { user_id: userInfo().username };
  } catch {
    // A container may run under a user id that has no account.
    return { user_id: basename(homedir()) || "user" };
  }
}

/** The repository that holds `cwd`, the same for all its worktrees, or else that folder. It need not exist any more. */
export function projectScope(cwd: string): { user_id: string; project: string } {
  const root = checkoutRoot(cwd);
  return { ...userScope(), project: mainCheckout(root) ?? root };
}

/** The top of the working tree that holds `cwd`, or else that folder. */
export function checkoutRoot(cwd: string): string {
  const start = realPath(resolve(cwd));
  const home = realPath(homedir());
  for (let folder = start; ; folder = dirname(folder)) {
    // A home folder under version control would otherwise make one project of everything in it.
    if (folder === home) return start;
    if (existsSync(join(folder, ".git"))) return folder;
    if (folder === dirname(folder)) return start;
  }
}

/** A linked worktree's `.git` is a file that names a folder, whose `commondir` names the repository. */
function mainCheckout(root: string): string | undefined {
  const link = join(root, ".git");
  if (!statSync(link, { throwIfNoEntry: false })?.isFile()) return undefined;
  const own = resolve(root, /^gitdir: (.*)/m.exec(readFileSync(link, "utf8"))?.[1] ?? "");
  const pointer = join(own, "commondir");
  if (!existsSync(pointer)) return undefined;
  const common = realPath(resolve(own, readFileSync(pointer, "utf8").trim()));
  return basename(common) === ".git" ? dirname(common) : common;
}

/** Follows links in as much of the path as exists. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}
