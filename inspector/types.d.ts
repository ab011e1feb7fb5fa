// The server's own declarations of its operations, which every call from the page is checked against.
type OperationName = import("../src/api/transport.ts").OperationName;
type Input<Name extends OperationName> = import("../src/api/transport.ts").InputOf<Name>;
type Output<Name extends OperationName> = import("../src/api/transport.ts").OutputOf<Name>;

type Grant = import("../src/server/grant.ts").Grant;
type Json = import("../src/core/json.ts").Json;
type Scope = import("../src/core/scope.ts").Scope;
type Page<Item> = import("../src/core/shapes.ts").Page<Item>;

type Entity = Output<"entities.get">;
type Hit = Output<"search">[number];
type ProfileConfig = Output<"config">["profiles"][string];
type Receipt = Output<"forget">;
type Revision = Output<"history">[number];
type StoredEvent = Output<"events.get">;
type StoredMemory = Output<"memories.get">;

/** Calls operations on one bank, or on one scope of it. */
interface Call {
  <Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>>;
  bank: string;
  scope?: Scope;
}

interface ScopeCall extends Call {
  scope: Scope;
}

/** The parts of JSON Schema that choose a control. */
interface Schema {
  type?: string | string[];
  description?: string;
  enum?: Json[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
}

/** What the address holds. */
interface Route {
  bank: string;
  scope?: Scope;
  page?: string;
  tab?: string;
  asOf?: string;
  search?: string;
  memory?: string;
  entity?: string;
  field?: string;
  session?: string;
  event?: string;
}

type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>;
type TagOf<Selector extends string> = Selector extends `${infer Tag}.${string}` ? Tag : Selector;
type ElementOf<Selector extends string> =
  TagOf<Selector> extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[TagOf<Selector>] : HTMLElement;

/** A labelled control. `read` throws a sentence when what was typed cannot be used. */
interface Editor<Value> {
  element: HTMLElement;
  read(): Value;
}
