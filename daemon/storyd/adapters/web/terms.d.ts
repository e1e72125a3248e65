// The records of analysis/spec/syntax.py, as the frame gets them. A Hole is a name such as `$row`.

export type Term =
  | { kind: "Constant"; value: string | number | boolean | null }
  | { kind: "Name"; name: string }
  | { kind: "Hole"; name: string }
  | { kind: "ComponentName"; name: string }
  | { kind: "Member"; holder: Term; key: Term; isOptional: boolean }
  | { kind: "Call"; callee: Term; arguments: (Term | Spread)[]; isOptional: boolean }
  | { kind: "Chain"; value: Term }
  | { kind: "ListOf"; items: (Term | Spread)[] }
  | { kind: "ObjectOf"; entries: ({ kind: "Entry"; key: Term; value: Term } | Spread)[] }
  | { kind: "Template"; parts: Term[] }
  | { kind: "Unary"; operator: string; value: Term }
  | { kind: "Binary"; operator: string; left: Term; right: Term }
  | { kind: "Conditional"; test: Term; then: Term; otherwise: Term }
  | { kind: "Arrow"; parameters: Pattern; body: Term | Body };

export interface Spread {
  kind: "Spread";
  value: Term;
}

export type Pattern =
  | { kind: "Name"; name: string }
  | { kind: "Default"; pattern: Pattern; value: Term }
  | { kind: "ListPattern"; items: (Pattern | null)[]; rest: Pattern | null }
  | { kind: "ObjectPattern"; fields: { key: Term; pattern: Pattern }[]; rest: Pattern | null };

export interface Body {
  kind: "Body";
  statements: Statement[];
}

export type Statement =
  | Term
  | Body
  | { kind: "Const"; pattern: Pattern; value: Term }
  | { kind: "If"; test: Term; then: Statement; otherwise: Statement | null }
  | { kind: "Return"; value: Term | null };
