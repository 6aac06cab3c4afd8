import { InputError } from "../errors.ts";

/** npm gives every entry this time. */
const FIXED_TIME = new Date("1985-10-26T08:15:00Z");

/** The time for every entry of an archive: `SOURCE_DATE_EPOCH`, or a fixed one. Never the clock. */
export function archiveTime(): Date {
  const epoch = process.env.SOURCE_DATE_EPOCH?.trim();
  if (!epoch) return FIXED_TIME;
  if (!/^\d{1,11}$/.test(epoch)) {
    throw new InputError(
      `SOURCE_DATE_EPOCH must be a number of seconds since 1970, not ${JSON.stringify(epoch)}.`,
    );
  }
  return new Date(Number(epoch) * 1000);
}

/** Keeps only whether a file is executable, so that the builder's umask leaves no trace. */
export function portableMode(mode: number): number {
  return mode & 0o111 ? 0o755 : 0o644;
}
