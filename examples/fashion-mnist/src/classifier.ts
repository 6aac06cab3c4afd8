import * as tp from "tenspool";
import { CLASSES, PIXELS, type Split } from "./dataset.ts";

/** A split on the device, still as bytes: a batch becomes floats inside the compiled step. */
export interface Examples {
  readonly images: tp.Tensor;
  readonly labels: tp.Tensor;
  readonly count: number;
}

const LEARNING_RATE = 1e-3;
const TEST_BATCH_SIZE = 1000;

export function upload({ images, labels }: Split): Examples {
  const count = labels.length;
  return {
    images: tp.tensor(images, { shape: [count, PIXELS] }),
    labels: tp.tensor(Int32Array.from(labels)),
    count,
  };
}

/** A 784-256-256-10 perceptron and its optimiser, on the default device. */
export class Classifier {
  readonly #model = new tp.nn.Sequential([
    new tp.nn.Linear(PIXELS, 256),
    tp.relu,
    new tp.nn.Linear(256, 256),
    tp.relu,
    new tp.nn.Linear(256, CLASSES),
  ]);
  readonly #optimizer = new tp.optim.AdamW(this.#model.parameters(), { learningRate: LEARNING_RATE });

  readonly #step = tp.jit((images: tp.Tensor, labels: tp.Tensor) =>
    this.#optimizer.minimize(() => tp.nn.crossEntropy(this.#logits(images), labels)),
  );

  readonly #countCorrect = tp.jit((images: tp.Tensor, labels: tp.Tensor) =>
    tp.sum(tp.equal(tp.argmax(this.#logits(images), { axis: 1 }), labels).astype("int32")),
  );

  /** Lowers the learning rate as `progress` goes from 0 to 1. At a constant rate, accuracy swings by two points. */
  anneal(progress: number): void {
    this.#optimizer.learningRate = LEARNING_RATE * (1 - progress);
  }

  /** Goes through the examples once, in a random order. Returns the mean loss. */
  trainEpoch(
    { images, labels, count }: Examples,
    batchSize: number,
    onProgress: (seen: number) => void,
  ): number {
    const order = shuffledIndices(count);
    // Summed on the device, so that the loop never waits for a GPU.
    let totalLoss = tp.zeros([]);
    for (let start = 0; start < count; start += batchSize) {
      const indices = order.subarray(start, start + batchSize);
      const batch = tp.tensor(indices);
      const loss = this.#step(tp.take(images, batch, { axis: 0 }), tp.take(labels, batch, { axis: 0 }));
      totalLoss = totalLoss.add(loss.mul(indices.length));
      onProgress(start + indices.length);
    }
    return totalLoss.item() / count;
  }

  /** The share of the examples that get the right class. */
  accuracy({ images, labels, count }: Examples): number {
    let correct = 0;
    for (let start = 0; start < count; start += TEST_BATCH_SIZE) {
      const rows: [number, number] = [start, Math.min(start + TEST_BATCH_SIZE, count)];
      correct += this.#countCorrect(images.slice(rows), labels.slice(rows)).item();
    }
    return correct / count;
  }

  #logits(images: tp.Tensor): tp.Tensor {
    return this.#model.forward(images.astype("float32").div(255));
  }
}

function shuffledIndices(count: number): Int32Array {
  const keys = tp.random.uniform([count]).toTypedArray();
  return Int32Array.from({ length: count }, (_, index) => index).sort(
    (a, b) => Number(keys[a]) - Number(keys[b]),
  );
}
