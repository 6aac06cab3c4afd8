export { CheckError, ExitCode, InputError, TenspoolCiError } from "./errors.ts";
