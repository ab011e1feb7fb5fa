export const valueOperations = {};
