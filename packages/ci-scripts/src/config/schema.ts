import { z } from "zod";
import type { PackageSettings, PartSettings, Settings, ToolchainSettings } from "./settings.ts";

/** Holds a schema to the keys and types of its interface. */
type Shape<T> = { [Key in keyof T]-?: z.ZodType<T[Key]> };

const commands = z.union([z.string().min(1), z.array(z.string().min(1))], {
  error: "must be a command or a list of commands",
});
const names = z.array(z.string().min(1));
const targetList = z.string({ error: 'must be text in quotes, such as "8.0;9.0+PTX"' });
const platform = z
  .string()
  .regex(/^(auto|(many|musl)linux\w+)$/, "must be a tag such as manylinux_2_28, or auto")
  .describe("The tag that the binaries must earn. With auto, they get the one that they do earn.");

const toolchain = z.strictObject({
  source: z.enum(["conda", "system"]).optional().describe("Default: conda if environments are named."),
  directory: z.string().optional().describe("The folder of environment files. Default: toolchains."),
  environments: names.optional().describe("The pinned environments that every step runs in."),
  fallbackProfile: z.string().optional().describe("Added when this host cannot provision environments."),
  systemPackages: z
    .array(z.string().regex(/^[a-z0-9][a-z0-9.+-]+$/, "must be a Debian package name"))
    .optional()
    .describe("The Debian or Ubuntu packages that the system source needs."),
} satisfies Shape<ToolchainSettings>);

const part = z.strictObject({
  when: z
    .enum(["possible", "always", "never"])
    .optional()
    .describe("If this host cannot build the part: possible (the default) skips it, and always fails."),
  environments: names.optional().describe("Pinned environments that the part adds to the toolchain."),
  programs: names.optional().describe("Programs that the part needs on the PATH."),
  build: commands.optional(),
  test: commands.optional(),
} satisfies Shape<PartSettings>);

const npmPackage = z
  .strictObject({
    kind: z.literal("npm", { error: "must be npm" }),
    part: z.string().optional().describe("The package is skipped together with this part."),
    include: z
      .record(z.string(), z.string())
      .optional()
      .describe("More files: the name in the package, and the path in the project."),
    platform: platform.optional(),
    gpu: z.enum(["cuda", "rocm"]).optional().describe("The binaries must hold code for these targets."),
    allowPartial: names.optional().describe("Patterns for GPU code that is specialised on purpose."),
    exclude: names
      .optional()
      .describe("Patterns for libraries that users get elsewhere. Others are grafted."),
    maxSize: z
      .string({ error: "must be a size such as 50MB" })
      .regex(/^\d+(\.\d+)? ?([kKMG]i?)?B$/, "must be a size such as 50MB")
      .optional(),
    name: z
      .string()
      .regex(/^(@[a-z0-9][\w.-]*\/)?[a-z0-9]([a-z0-9._-]|\{platform\})*$/, "must be an npm package name")
      .optional()
      .describe("For a package of binaries. {platform} becomes, for example, linux-x64-gnu."),
    description: z.string().optional(),
    from: z.string().optional().describe("The folder that holds the files. Default: TENSPOOL_CI_OUT."),
    files: names.min(1).optional(),
    project: z.string().optional().describe("For a package that has a package.json: its folder."),
    optionalDependencies: names.optional().describe("Packages of this release that npm should try to add."),
  } satisfies Shape<PackageSettings>)
  .refine(({ project, name, files, from }) => (project ? !name && !files && !from : name && files), {
    error: "needs either project, or name and files",
  });

const verify = z.union(
  [
    z.string().min(1),
    names,
    z.strictObject({
      run: commands,
      files: names.optional().describe("Copied into the project. Default: the files that the commands name."),
    }),
  ],
  { error: "must be a command, a list of commands, or { run, files }" },
);

const settingsShape = {
  version: z
    .strictObject({ from: z.string() })
    .optional()
    .describe("The package.json that gives every package its version and licence."),
  platform: platform.optional(),
  targets: z.strictObject({ cuda: targetList.optional(), rocm: targetList.optional() }).optional(),
  toolchain: toolchain.optional(),
  env: z
    .record(z.string(), z.string({ error: "must be text in quotes" }))
    .optional()
    .describe("Variables for every command."),
  build: commands.optional(),
  test: commands.optional(),
  parts: z
    .record(z.string().regex(/^[\w-]+$/, "must be a name of letters, digits and dashes"), part)
    .optional()
    .describe("What not every host can build."),
  packages: z.array(npmPackage).optional(),
  verify: verify.optional().describe("Run in an empty project that has the packages installed."),
} satisfies Shape<Settings>;

const settingsSchema = z.strictObject(settingsShape);

export const configSchema = z.strictObject({
  ...settingsShape,
  profiles: z
    .record(z.string(), settingsSchema)
    .optional()
    .describe("Named layers of settings. Maps merge; lists and values replace."),
});

export function configJsonSchema(): object {
  return { title: "tenspool-ci.yaml", ...z.toJSONSchema(configSchema, { target: "draft-7" }) };
}
