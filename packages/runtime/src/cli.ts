#!/usr/bin/env node
import { TenspoolError } from "@tenspool/compiler";

const usage = "Usage: tenspool info\n\nLists devices and libraries, and says why a GPU cannot be used.";
const command = process.argv.slice(2).join(" ");

if (command === "info") {
  try {
    // Loaded late, so that a missing platform package is explained like any other obstacle.
    const { describeInstallation } = await import("./device/info.ts");
    console.log(describeInstallation());
  } catch (error) {
    if (!(error instanceof TenspoolError)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
} else if (command === "--help" || command === "-h") console.log(usage);
else {
  console.error(usage);
  process.exitCode = 2;
}
