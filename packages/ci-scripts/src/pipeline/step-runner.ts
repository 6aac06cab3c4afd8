import { closeSync, mkdirSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { CheckError, messageOf, TenspoolCiError } from "../errors.ts";
import type { Supervisor } from "../toolchain/program.ts";

export interface StepRecord {
  readonly name: string;
  readonly status: "ok" | "failed" | "stopped";
  readonly seconds: number;
  readonly log: string;
  /** A few words on what the step found. */
  readonly summary?: string;
}

/** Told of a run as it happens. */
export interface Observer {
  note?(text: string): void;
  stepStarted?(name: string): void;
  output?(text: string): void;
  stepEnded?(record: StepRecord): void;
}

export class StepError extends CheckError {
  override readonly name: string = "StepError";
  readonly step: string;
  readonly log: string;

  constructor(step: string, log: string, cause: unknown, lastOutput: string) {
    const output = lastOutput && `\n\nIts output ended with:\n${lastOutput}\n`;
    super(`The ${step} step failed: ${messageOf(cause)}${output}\nLog: ${log}`, { cause });
    this.step = step;
    this.log = log;
  }
}

const LINES_SHOWN = 25;

/** Runs steps in turn, each timed and with a log of its own. */
export class StepRunner {
  readonly records: StepRecord[] = [];
  readonly #logs: string;
  readonly #observer: Observer;
  readonly #signal: AbortSignal | undefined;

  constructor(logs: string, observer: Observer, signal?: AbortSignal) {
    rmSync(logs, { recursive: true, force: true });
    mkdirSync(logs, { recursive: true });
    this.#logs = logs;
    this.#observer = observer;
    this.#signal = signal;
  }

  async run<T>(
    name: string,
    work: (supervisor: Supervisor) => Promise<T>,
    summarize?: (result: T) => string,
  ): Promise<T> {
    this.#signal?.throwIfAborted();
    const number = String(this.records.length + 1).padStart(2, "0");
    const log = join(this.#logs, `${number}-${name.replaceAll(" ", "-")}.log`);
    const descriptor = openSync(log, "a");
    const write = (text: string): void => {
      writeSync(descriptor, stripVTControlCharacters(text));
      this.#observer.output?.(text);
    };
    const start = performance.now();
    const end = (status: StepRecord["status"], summary?: string): void => {
      closeSync(descriptor);
      const record = { name, status, seconds: (performance.now() - start) / 1000, log, summary };
      this.records.push(record);
      this.#observer.stepEnded?.(record);
    };

    this.#observer.stepStarted?.(name);
    let result: T;
    try {
      result = await work({ write, signal: this.#signal });
    } catch (error) {
      const lastOutput = lastLines(log);
      const isExpected = error instanceof TenspoolCiError || !(error instanceof Error);
      writeSync(descriptor, `${isExpected ? messageOf(error) : error.stack}\n`);
      end(this.#signal?.aborted ? "stopped" : "failed");
      this.#signal?.throwIfAborted();
      throw new StepError(name, log, error, lastOutput);
    }
    end("ok", summarize?.(result));
    return result;
  }
}

function lastLines(log: string): string {
  const lines = readFileSync(log, "utf8").split(/[\r\n]+/);
  return lines
    .filter((line) => line.trim() !== "")
    .slice(-LINES_SHOWN)
    .map((line) => `  | ${line.slice(0, 300)}`)
    .join("\n");
}
