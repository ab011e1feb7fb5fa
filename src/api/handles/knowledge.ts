import type { Call } from "../transport.ts";

export class Knowledge {
  readonly call: Call;

  constructor(call: Call) {
    this.call = call;
  }
}
