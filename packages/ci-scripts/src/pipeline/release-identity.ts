import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { z } from "zod";
import type { Config } from "../config/config-file.ts";
import { validate } from "../config/yaml-file.ts";
import { InputError, messageOf } from "../errors.ts";

const identitySchema = z.object({
  version: z
    .string()
    .regex(/^\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/, "must be a semantic version such as 1.2.0"),
  license: z.string().optional(),
  repository: z.unknown().optional(),
});

/** The fields of package.json that every package of a release shares. */
export type ReleaseIdentity = z.output<typeof identitySchema>;

export function readReleaseIdentity(config: Config): Promise<ReleaseIdentity> {
  return readPackageJson(identityFile(config), identitySchema);
}

export function identityFile({ root, settings }: Config): string {
  return resolve(root, settings.version?.from ?? "package.json");
}

export async function readPackageJson<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  let manifest: unknown;
  try {
    manifest = JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
  }
  return validate(schema, manifest, file);
}
