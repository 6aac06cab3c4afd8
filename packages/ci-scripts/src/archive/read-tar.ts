import { createReadStream } from "node:fs";
import { posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { extract, type Header } from "tar-stream";
import { messageOf } from "../errors.ts";
import { type ArchiveEntry, BadArchiveError } from "./entry.ts";
import { CHUNK_SIZE } from "./file-range.ts";
import { tooLarge, unpackBudget } from "./limits.ts";
import { safeMemberPath } from "./member-path.ts";

/** The entries of a gzipped tar file, in order. Each one's contents can be read only until the next is asked for. */
export async function* readTarball(file: string, maxUnpacked: number): AsyncGenerator<ArchiveEntry> {
  const tar = extract();
  const spend = unpackBudget(maxUnpacked);
  const feeding = pipeline(
    createReadStream(file, { highWaterMark: CHUNK_SIZE }),
    createGunzip({ chunkSize: CHUNK_SIZE }),
    (chunks: AsyncIterable<Buffer>) => limited(chunks, maxUnpacked),
    tar as unknown as NodeJS.WritableStream,
  );
  // The same failure also ends the loop below, which is where it is reported.
  feeding.catch(() => {});
  try {
    for await (const body of tar) {
      const { header } = body;
      spend(header.size);
      const path = safeMemberPath(header.name);
      if (header.type !== "directory") {
        const contents = body as unknown as AsyncIterable<Buffer>;
        yield { path, ...describe(path, header), chunks: () => explained(contents) };
      }
      body.resume();
    }
    await feeding;
  } catch (error) {
    throw asBadArchive(error);
  } finally {
    tar.destroy();
  }
}

function describe(
  path: string,
  { type, size, mode, linkname }: Header,
): Omit<ArchiveEntry, "path" | "chunks"> {
  const common = { size, mode: mode & 0o777 };
  if (type === "file" || type === "contiguous-file") return common;
  if (type === "symlink") return { ...common, linkTarget: linkname ?? "" };
  if (type !== "link") throw new BadArchiveError(`"${path}" is neither a file, a directory nor a link`);
  // A hard link names its target from the archive's root.
  return {
    ...common,
    linkTarget: posix.relative(`/${posix.dirname(path)}`, `/${safeMemberPath(linkname ?? "")}`),
  };
}

/** Headers and padding are not in any entry's size, and can be a bomb too. */
async function* limited(chunks: AsyncIterable<Buffer>, maxUnpacked: number): AsyncGenerator<Buffer> {
  let total = 0;
  for await (const chunk of chunks) {
    total += chunk.length;
    if (total > maxUnpacked) throw tooLarge(maxUnpacked);
    yield chunk;
  }
}

async function* explained(contents: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* contents;
  } catch (error) {
    throw asBadArchive(error);
  }
}

function asBadArchive(error: unknown): BadArchiveError {
  if (error instanceof BadArchiveError) return error;
  return new BadArchiveError(`it is a truncated or damaged tarball (${messageOf(error)})`);
}
