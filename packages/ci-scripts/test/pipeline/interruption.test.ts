import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { fixtureProject } from "./fixture-project.ts";

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("%s stops every child, even one that ignores it", async (signal, exitCode) => {
  const { cli, read } = fixtureProject({
    build: `sleep 600 & polite=$!; (trap '' INT TERM; exec sleep 600) & echo $$ $polite $! > pids; wait`,
  });
  const run = cli(["build"]);
  const pids = await vi.waitFor(() => /^(\d+) (\d+) (\d+)\n/.exec(read("pids")).slice(1), {
    timeout: 60_000,
  });
  expect(pids.map(isRunning)).toEqual([true, true, true]);

  run.kill(signal);
  expect(await run).toMatchObject({
    exitCode,
    stderr: expect.stringMatching(/build +stopped .*\nerror: Stopped by SIG/),
  });
  await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), { timeout: 10_000 });
});

test("a step that leaves a process behind neither hangs nor leaks it", async () => {
  const { cli, read } = fixtureProject({ build: "sleep 600 & echo $! > pid" });
  expect((await cli(["build"])).exitCode).toBe(0);
  expect(isRunning(Number(read("pid")))).toBe(false);
});

test("exec passes on its program's arguments and exit code", async () => {
  const { cli } = fixtureProject({ env: { GREETING: "hello" } });
  const result = await cli(["exec", "sh", "-c", 'echo "$GREETING" "$1"; exit 7', "sh", "--profile $HOME"]);
  expect(result).toMatchObject({ stdout: "hello --profile $HOME", exitCode: 7 });
});
