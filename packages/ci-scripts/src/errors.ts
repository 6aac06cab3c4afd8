/** What the process returns. Scripts depend on these numbers. */
export const ExitCode = {
  ok: 0,
  /** A check or a step failed. */
  failed: 1,
  /** Bad usage, or input that cannot be read. */
  badInput: 2,
} as const;

/** A failure that the user can act on: its message is printed without a stack trace. */
export abstract class TenspoolCiError extends Error {
  abstract readonly exitCode: number;
}

/** A check or a step failed. */
export class CheckError extends TenspoolCiError {
  override readonly name: string = "CheckError";
  readonly exitCode: number = ExitCode.failed;
}

/** The arguments are wrong, or a file is missing, corrupt or unsafe to unpack. */
export class InputError extends TenspoolCiError {
  override readonly name: string = "InputError";
  readonly exitCode: number = ExitCode.badInput;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
