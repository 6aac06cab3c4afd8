/** A case per schedule. generator/schedules.test.ts holds each to the team, width and launches given for an H100. */
export const reductionCases = [
  { name: "a thread per row", shape: [300, 4], axis: 1, team: 1, packed: true, launches: 1 },
  { name: "part of a warp per row", shape: [37, 10], axis: 1, team: 16, packed: false, launches: 1 },
  { name: "a warp per row", shape: [11, 500], axis: 1, team: 32, packed: true, launches: 1 },
  { name: "some warps per row", shape: [5, 1001], axis: 1, team: 128, packed: false, launches: 1 },
  { name: "a block per row", shape: [3, 8192], axis: 1, team: 512, packed: true, launches: 1 },
  { name: "a block, many rounds", shape: [2, 20004], axis: 1, team: 512, packed: true, launches: 1 },
  { name: "rows in two stages", shape: [3, 40001], axis: 1, team: 512, packed: false, launches: 2 },
  { name: "everything in two stages", shape: [150000], axis: [0], team: 512, packed: true, launches: 2 },
  { name: "a thread per column", shape: [3, 2000], axis: 0, team: 1, packed: true, launches: 1 },
  { name: "columns", shape: [100, 77], axis: 0, team: 16, packed: false, launches: 1 },
  { name: "columns, many rounds", shape: [300, 260], axis: 0, team: 16, packed: true, launches: 1 },
  { name: "few columns in two stages", shape: [30000, 3], axis: 0, team: 128, packed: false, launches: 2 },
  { name: "columns in two stages", shape: [1100, 132], axis: 0, team: 16, packed: true, launches: 2 },
  { name: "the middle axis", shape: [5, 33, 12], axis: 1, team: 16, packed: true, launches: 1 },
  { name: "the outer axes", shape: [6, 7, 20], axis: [0, 2], team: 32, packed: true, launches: 1 },
];
