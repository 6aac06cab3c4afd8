import { createHash } from "node:crypto";
import manifest from "../../package.json" with { type: "json" };

export interface SbomSubject {
  readonly name: string;
  readonly version?: string;
  readonly purl?: string;
}

/** A library that was copied in. */
export interface GraftRecord {
  /** The name it was needed by. */
  readonly name: string;
  /** Its path in the package. */
  readonly path: string;
  /** The SHA-256 of the library as it was found, before it was stripped or patched. */
  readonly sha256: string;
  readonly version?: string;
  /** The system package that it came from. */
  readonly purl?: string;
  /** The names of the grafted and external libraries that it needs. */
  readonly needs: readonly string[];
}

interface Component {
  readonly type: string;
  readonly name: string;
  readonly "bom-ref": string;
  readonly properties?: readonly { readonly name: string; readonly value: string }[];
}

const PATH_PROPERTY = "tenspool-ci:path";
const EXTERNAL_PROPERTY = "tenspool-ci:provided-by-user";

/** A CycloneDX 1.6 document. It carries over the grafts of an `earlier` repair, and holds no path of this machine. */
export function writeSbom(
  subject: SbomSubject,
  grafts: readonly GraftRecord[],
  external: readonly string[],
  time: Date,
  earlier?: string,
): string {
  const grafted = grafts.map(({ name, path, sha256, version, purl }) => ({
    type: "library",
    "bom-ref": path,
    name,
    version,
    purl,
    hashes: [{ alg: "SHA-256", content: sha256 }],
    properties: [{ name: PATH_PROPERTY, value: path }],
  }));
  const kept = componentsOf(earlier).filter(
    (component) =>
      hasProperty(component, PATH_PROPERTY) && !grafts.some(({ path }) => path === component["bom-ref"]),
  );
  const notBundled = external.map((name) => ({
    type: "library",
    "bom-ref": name,
    name,
    properties: [{ name: EXTERNAL_PROPERTY, value: "true" }],
  }));
  const components = [...kept, ...grafted, ...notBundled];
  const referencesTo = (names: readonly string[]) =>
    components.filter(({ name }) => names.includes(name)).map((each) => each["bom-ref"]);
  const root = subject.purl ?? subject.name;
  const body = {
    version: 1,
    metadata: {
      timestamp: time.toISOString().replace(".000", ""),
      tools: { components: [{ type: "application", name: manifest.name, version: manifest.version }] },
      component: { type: "library", "bom-ref": root, ...subject },
    },
    components,
    dependencies: [
      { ref: root, dependsOn: components.map((component) => component["bom-ref"]) },
      ...listIn<{ ref: string }>(earlier, "dependencies").filter(({ ref }) =>
        kept.some((each) => each["bom-ref"] === ref),
      ),
      ...grafts.map(({ path, needs }) => ({ ref: path, dependsOn: referencesTo(needs) })),
    ],
  };
  const header = {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    serialNumber: serialNumberOf(JSON.stringify(body)),
  };
  return `${JSON.stringify({ ...header, ...body }, null, 2)}\n`;
}

/** The libraries that an SBOM of ours says users must provide. */
export function externalLibrariesIn(sbom: string | undefined): string[] {
  return componentsOf(sbom)
    .filter((component) => hasProperty(component, EXTERNAL_PROPERTY))
    .map(({ name }) => name);
}

function componentsOf(sbom: string | undefined): Component[] {
  return listIn<Component>(sbom, "components").filter(({ properties }) => Array.isArray(properties));
}

/** An SBOM that cannot be read declares nothing. */
function listIn<T>(sbom: string | undefined, key: string): T[] {
  try {
    return JSON.parse(sbom ?? "")[key].filter(Boolean);
  } catch {
    return [];
  }
}

function hasProperty({ properties = [] }: Component, wanted: string): boolean {
  return properties.some((property) => property?.name === wanted);
}

/** A UUID made from the contents, since a random one would make every repair differ. */
function serialNumberOf(contents: string): string {
  const hex = createHash("sha256").update(contents).digest("hex");
  return `urn:uuid:${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-a${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}
