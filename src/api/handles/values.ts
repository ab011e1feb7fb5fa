import type { Call } from "../transport.ts";

export class Values {
  readonly call: Call;

  constructor(call: Call) {
    this.call = call;
  }
}
