import * as tp from "tenspool";

const { Embedding, GELU, LayerNorm, Linear, Module, MultiheadAttention, Sequential } = tp.nn;

export interface GptSizes {
  readonly vocabulary: number;
  /** The most tokens that it looks back on. */
  readonly context: number;
  readonly layers: number;
  readonly width: number;
  readonly heads: number;
}

class Block extends Module {
  norm1: tp.nn.LayerNorm;
  attention: tp.nn.MultiheadAttention;
  norm2: tp.nn.LayerNorm;
  mlp: tp.nn.Sequential;

  constructor({ width, heads }: GptSizes) {
    super();
    this.norm1 = new LayerNorm(width);
    this.attention = new MultiheadAttention(width, heads, { batchFirst: true });
    this.norm2 = new LayerNorm(width);
    this.mlp = new Sequential([
      new Linear(width, 4 * width),
      new GELU({ approximate: "tanh" }),
      new Linear(4 * width, width),
    ]);
  }

  forward(x: tp.Tensor): tp.Tensor {
    const normed = this.norm1.forward(x);
    const attended = x.add(this.attention.forward(normed, normed, normed, { causal: true }));
    return attended.add(this.mlp.forward(this.norm2.forward(attended)));
  }
}

/** A causal transformer, with its norms before each branch. */
export class Gpt extends Module {
  readonly context: number;
  tokens: tp.nn.Embedding;
  positions: tp.nn.Embedding;
  blocks: tp.nn.Sequential;
  norm: tp.nn.LayerNorm;
  head: tp.nn.Linear;

  constructor(sizes: GptSizes) {
    super();
    const { vocabulary, context, layers, width } = sizes;
    this.context = context;
    this.tokens = new Embedding(vocabulary, width);
    this.positions = new Embedding(context, width);
    this.blocks = new Sequential(Array.from({ length: layers }, () => new Block(sizes)));
    this.norm = new LayerNorm(width);
    this.head = new Linear(width, vocabulary);
    for (const { weight } of [this.tokens, this.positions]) tp.nn.init.normal(weight, { std: width ** -0.5 });
  }

  /** Takes tokens [batch, context], and gives logits [batch, context, vocabulary] for the token after each. */
  forward(tokens: tp.Tensor): tp.Tensor {
    const embedded = this.tokens.forward(tokens).add(this.positions.weight);
    return this.head.forward(this.norm.forward(this.blocks.forward(embedded)));
  }

  loss(tokens: tp.Tensor, nextTokens: tp.Tensor): tp.Tensor {
    return tp.nn.crossEntropy(this.forward(tokens), nextTokens, { axis: -1 });
  }
}
