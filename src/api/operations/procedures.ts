export const procedureOperations = {};
