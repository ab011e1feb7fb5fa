import { card, h, svg } from "../dom.js";
import { ignoreMissing } from "../errors.js";
import { entityName } from "../format.js";
import { loaded } from "../loading.js";
import { href } from "../route.js";

const box = { width: 136, height: 30 };
const step = { x: 262, y: 44 };
const margin = 16;

/** @typedef {{ entity: Entity, x: number, y: number, again: boolean, from?: { node: Placed, attribute: string } }} Placed */

/**
 * Lays the relations out as trees that grow to the right. An entity that is reached twice is drawn twice, and followed
 * once, so no arrows cross.
 * @param {Entity[]} subjects @param {Map<string, Entity>} byId
 */
function layOut(subjects, byId) {
  /** @type {Placed[]} */
  const nodes = [];
  const followed = new Set();
  let rows = 0;
  /** @param {Entity} entity @param {number} depth @param {Placed["from"]} [from] */
  function place(entity, depth, from) {
    const node = {
      entity,
      from,
      x: margin + depth * step.x,
      y: margin + rows * step.y,
      again: followed.has(entity.id),
    };
    nodes.push(node);
    followed.add(entity.id);
    const rowsBefore = rows;
    for (const { attribute, entity: id } of node.again ? [] : entity.relations) {
      const target = byId.get(id);
      if (target) place(target, depth + 1, { node, attribute });
    }
    if (rows === rowsBefore) rows++;
    else node.y += ((rows - rowsBefore - 1) * step.y) / 2;
  }
  const reached = new Set(subjects.flatMap(({ relations }) => relations.map(({ entity }) => entity)));
  const roots = subjects.filter(({ id }) => id === "self" || !reached.has(id));
  for (const entity of [...roots, ...subjects]) if (!followed.has(entity.id)) place(entity, 0);
  return nodes;
}

/** SVG text does not wrap. The whole of it is in the title. @param {string} text @param {number} most */
const clipped = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

/** @param {Placed} node */
function drawArrow({ x, y, from }) {
  if (!from) return undefined;
  const [startX, startY, endY] = [from.node.x + box.width, from.node.y + box.height / 2, y + box.height / 2];
  return [
    svg("path", {
      d: `M${startX} ${startY} C${startX + 20} ${startY} ${startX + 8} ${endY} ${startX + 30} ${endY} H${x} m-7 -4 l7 4 l-7 4`,
    }),
    svg(
      "text",
      { class: "attribute", x: x - 12, y: endY - 6 },
      svg("title", from.attribute),
      clipped(from.attribute, 15),
    ),
  ];
}

/** @param {Placed} node */
function drawEntity({ entity, x, y, again, from }) {
  const name = entityName(entity);
  const label = from ? `${entityName(from.node.entity)}, ${from.attribute}: ${name}` : name;
  return svg(
    "a",
    { href: href({ search: entity.name }), class: again && "again", "aria-label": label },
    svg("title", name),
    svg("rect", { x, y, ...box, rx: 15 }),
    svg("text", { x: x + box.width / 2, y: y + box.height / 2 }, clipped(name, 16)),
  );
}

/** A picture of how these entities relate to others, if any do. @param {ScopeCall} call @param {Entity[]} entities */
export function relationsCard(call, entities) {
  const subjects = entities.filter(({ relations }) => relations.length > 0);
  if (subjects.length === 0) return undefined;
  const picture = loaded(async () => {
    const byId = new Map(entities.map((entity) => [entity.id, entity]));
    const wanted = new Set(subjects.flatMap(({ relations }) => relations.map(({ entity }) => entity)));
    const missing = [...wanted].filter((id) => !byId.has(id));
    for (const found of await Promise.all(
      missing.map((entity) => call("entities.get", { entity }).catch(ignoreMissing)),
    ))
      if (found) byId.set(found.id, found);
    const nodes = layOut(subjects, byId);
    const width = Math.max(...nodes.map(({ x }) => x)) + box.width + margin;
    const height = Math.max(...nodes.map(({ y }) => y)) + box.height + margin;
    return h(
      ".picture",
      svg(
        "svg",
        { width, height, role: "group", "aria-label": "Relations" },
        nodes.map(drawArrow),
        nodes.map(drawEntity),
      ),
    );
  });
  return card("Relations", undefined, picture);
}
