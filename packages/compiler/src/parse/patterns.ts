// A pattern is parsed as the expression that it looks like, as only a later `=` or `=>` tells them apart.
import type { AnyNode } from "acorn";

export function asPattern(node: AnyNode): AnyNode {
  const changed = (fields: object): AnyNode => Object.assign(node, fields);
  switch (node.type) {
    case "ArrayExpression":
      return changed({ type: "ArrayPattern", elements: node.elements.map((item) => item && asPattern(item)) });
    case "ObjectExpression":
      return changed({ type: "ObjectPattern", properties: node.properties.map(asPattern) });
    case "Property":
      return changed({ value: asPattern(node.value) });
    case "SpreadElement":
      return changed({ type: "RestElement", argument: asPattern(node.argument) });
    case "AssignmentExpression":
      return changed({ type: "AssignmentPattern", operator: undefined });
    default:
      return node;
  }
}
