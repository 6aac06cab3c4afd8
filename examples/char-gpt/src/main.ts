import { Command, InvalidArgumentError } from "commander";
import { wholeNumberFrom } from "fashion-mnist/arguments";
import * as tp from "tenspool";
import { Alphabet, readText, splitTokens, TextError } from "./corpus.ts";
import { Gpt, type GptSizes } from "./model.ts";
import { continuation } from "./sampling.ts";
import { type TrainingOptions, train } from "./training.ts";

interface Options extends TrainingOptions, Omit<GptSizes, "vocabulary"> {
  readonly encoding: string;
  readonly device?: string;
  readonly seed: number;
  readonly prompt?: string;
  readonly length: number;
  readonly temperature: number;
}

const positive = wholeNumberFrom(1);
const program = new Command("train")
  .description("Trains a character-level GPT on a text file, and then writes in its manner.")
  .argument("<file>", "plain text, in any script")
  .option("--encoding <name>", "of the file", "utf-8")
  .option("--device <name>", "cpu:0 or cuda:0 (default: TENSPOOL_DEVICE, else cpu:0)")
  .option("--steps <count>", "of the optimiser", positive, 1000)
  .option("--batch-size <count>", "passages per step", positive, 12)
  .option("--context <count>", "characters per passage", positive, 64)
  .option("--layers <count>", "transformer blocks", positive, 4)
  .option("--width <count>", "features per character", positive, 128)
  .option("--heads <count>", "of attention, which must divide the width", positive, 4)
  .option("--bfloat16", "train in mixed precision")
  .option("--seed <number>", "for the weights, the passages and the sample", wholeNumberFrom(0), 1)
  .option("--prompt <text>", "what the sample goes on from (default: the file's first character)")
  .option("--length <count>", "characters to sample", wholeNumberFrom(0), 500)
  .option(
    "--temperature <number>",
    "0 takes the likeliest character, and more takes chances",
    notNegative,
    0.8,
  )
  .parse();

try {
  run(program.args[0], program.opts<Options>());
} catch (error) {
  if (error instanceof TextError || error instanceof tp.TenspoolError)
    program.error(`error: ${error.message}`);
  throw error;
}

function run(file: string, options: Options): void {
  if (options.device !== undefined) tp.setDefaultDevice(options.device);
  tp.random.seed(options.seed);
  const text = readText(file, options.encoding);
  const alphabet = new Alphabet(text);
  const tokens = alphabet.encode(text);
  const { training, validation } = splitTokens(tokens, options.context);
  const prompt = options.prompt ? alphabet.encode(options.prompt) : tokens.subarray(0, 1);

  const vocabulary = alphabet.characters.length;
  const model = new Gpt({ ...options, vocabulary });
  const weights = model.parameters().reduce((count, { size }) => count + size, 0);
  console.log(
    `Training ${weights} weights on ${tokens.length} characters of ${vocabulary} kinds, on ${tp.defaultDevice()}`,
  );
  for (const { step, loss, validationLoss } of train(
    model,
    tp.tensor(training),
    tp.tensor(validation),
    options,
  )) {
    const progress = `${String(step).padStart(String(options.steps).length)}/${options.steps}`;
    console.log(`step ${progress}  loss ${loss.toFixed(4)}  validation loss ${validationLoss.toFixed(4)}`);
  }

  const write = (token: number): boolean => process.stdout.write(alphabet.characters[token]);
  console.log();
  for (const token of prompt) write(token);
  for (const token of continuation(model, prompt, options.length, options.temperature)) write(token);
  console.log();
}

function notNegative(text: string): number {
  if (text.trim() !== "" && Number(text) >= 0) return Number(text);
  throw new InvalidArgumentError("It must be a number, at least 0.");
}
