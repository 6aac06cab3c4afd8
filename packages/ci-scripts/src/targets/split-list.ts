import type { Dialect } from "./dialect.ts";
import { PYTORCH_NAMES } from "./pytorch-names.ts";

/** Tells whose spelling a list is in, by the rules of docs/targets.md. */
export function detectDialect(list: string): Dialect {
  const text = tidy(list).toLowerCase();
  if (/(?<!offload-)arch=|(^|\s)(-arch|-gencode|--gpu-architecture|--generate-code)\b/.test(text))
    return "nvcc";
  const entries = text.split(SEPARATORS).filter((entry) => entry !== "" && !looksLikeAmd(entry));
  if (text.includes("+ptx") || entries.some((entry) => PYTORCH_NAMES.has(entry))) return "pytorch";
  if (entries.some((entry) => /^\d+\./.test(entry))) {
    const prefixed = entries.some((entry) => /^(sm|compute)_/.test(entry));
    return /[;\s]/.test(text) && !text.includes(",") && !prefixed ? "pytorch" : "tensorflow";
  }
  return entries.some((entry) => /^(\d|all|native$)/.test(entry)) ? "cmake" : "tensorflow";
}

/** Cuts a list into its entries, as typed. Any dialect's separators do in any other. */
export function splitList(list: string, dialect: Dialect): string[] {
  const text = tidy(list);
  // TensorFlow drops spaces, so it reads "7.5 8.0" as 7.58: such a pair stays whole, to be refused.
  const separators = dialect === "tensorflow" ? /\s*[,;][\s,;]*|(?<!\.\d\s*)\s+|\s+(?![\s\d])/ : SEPARATORS;
  const entries = dialect === "nvcc" ? splitNvccFlags(text) : text.split(separators);
  return entries.map((entry) => entry.trim()).filter((entry) => entry !== "");
}

export function looksLikeAmd(entry: string): boolean {
  return /^(gfx|amdgcn|--offload-arch)/i.test(entry);
}

const SEPARATORS = /[\s,;]+/;

/** Removes what shells, Dockerfiles and copied documentation leave around the entries. */
function tidy(list: string): string {
  return list
    .normalize("NFKC")
    .replace(/\\?["'“”‘’]|\\\r?\n/g, "")
    .replace(/\s*\+\s*(?=ptx)/gi, "+")
    .trim()
    .replace(/^\[(.*)\]$/s, "$1");
}

/** One entry per flag with its value, since commas and spaces also occur inside one. */
function splitNvccFlags(text: string): string[] {
  return text
    .replace(/\s*([=,])\s*/g, "$1")
    .replace(/\[\s*([^\]]*?)\s*\]/g, "[$1]")
    .replace(
      /(^|[\s;,])(-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code)[\s;]+/gi,
      "$1$2=",
    )
    .replace(/\s+(?=(-code|--gpu-code)=)/gi, ",")
    .split(/[\s;]+|,(?=-gencode|--generate-code|-?arch=|--offload-arch|gfx)/i)
    .map((entry) => entry.replace(/^,+|,+$/g, ""));
}
