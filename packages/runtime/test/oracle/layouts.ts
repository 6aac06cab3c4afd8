/** Views of a given shape: what to store, and how each side makes the view from it. */
export const layouts = {
  plain: { stored: (shape) => shape, view: (x) => x, numpy: "x" },
  transposed: { stored: (shape) => shape.toReversed(), view: (x) => x.transpose(), numpy: "x.T" },
  stepped: {
    stored: (shape) => shape.map((size) => 2 * size),
    view: (x) => x.slice(...x.shape.map(() => [null, null, 2])),
    numpy: "x[(np.s_[::2],) * x.ndim]",
  },
  reversed: {
    stored: (shape) => shape,
    view: (x) => x.slice(...x.shape.map(() => [null, null, -1])),
    numpy: "np.flip(x)",
  },
  offset: {
    stored: (shape) => shape.map((size) => size + 1),
    view: (x) => x.slice(...x.shape.map(() => [1])),
    numpy: "x[(np.s_[1:],) * x.ndim]",
  },
  broadcast: {
    stored: (shape) => shape.slice(1),
    view: (x, shape) => x.broadcastTo(shape),
    numpy: "np.broadcast_to(x, shape)",
  },
};
