"""Filling a JSON schema. What the evidence lacks becomes null, the default, or a plain blank."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from helpers.model.skills import choices, values
from helpers.model.skills.evidence import Evidence, Source, said
from helpers.model.skills.limits import UnfillableError, blank_number, blank_text, fits
from helpers.model.skills.values import Field

# A schema may refer to itself, so both its depth and the work on it are bounded.
DEEPEST, MOST_STEPS, MOST_ITEMS = 24, 20_000, 50
_LIST_SEPARATOR = re.compile(r",(?!\d{3}) ?(?:and )?| and |[，、;；和]")
_THING = r"[A-Z][A-Za-z+#]{0,20}"
_NAMED_THINGS = re.compile(rf"(?:{_THING}(?:, |、)){{1,20}}{_THING}(?:,? and | ?和 ?|、){_THING}")
_CUTS = [
    re.compile(r"\. |[。\n]" + finer)
    for finer in ("", "| and |[;；、和]", r"| and |[;；、和，:：]|,(?!\d{3})")
]
Schema = dict[str, Any]


@dataclass
class Filler:
    root: Schema
    missing: list[str] = field(default_factory=list)  # required fields that were left blank
    steps: int = 0

    def fill(self, evidence: Evidence) -> Any:
        try:
            whole = self.field("", {"type": "object"} | self.root)
            found = self._find(whole, evidence, 0, required=True)
            if isinstance(found, dict) or whole.type == "object":
                return (
                    self._object(whole, replace(evidence, used=set()), 0)
                    if found is None
                    else found
                )
            return self._blank(whole, evidence, 0) if found is None else found
        except (
            TypeError,
            AttributeError,
            LookupError,
            ValueError,
            ArithmeticError,
            re.error,
        ) as error:
            raise UnfillableError from error  # the schema itself is malformed

    def fields(self, schema: Schema) -> list[Field]:
        properties = dict.fromkeys(schema.get("required", ()), True) | schema.get("properties", {})
        return [self.field(name, inner) for name, inner in properties.items()]

    def field(self, name: str, schema: Any) -> Field:
        """A field with `$ref`, `allOf` and `anyOf` folded in. `nullable` records a null branch."""
        schema = dict(schema) if isinstance(schema, dict) else {}
        while True:
            self.steps += 1
            if self.steps > MOST_STEPS:
                raise UnfillableError
            if "$ref" in schema:
                target = self.root
                for part in schema.pop("$ref").split("/")[1:]:
                    target = target[part.replace("~1", "/").replace("~0", "~")]
                schema = target | schema
            elif "allOf" in schema:
                for part in schema.pop("allOf"):
                    schema = _merged(self.field(name, part).schema, schema)
            elif branches := schema.pop("anyOf", None) or schema.pop("oneOf", None):
                real = [branch for branch in branches if branch.get("type") != "null"]
                if real and all("const" in branch for branch in real):
                    real = [{"enum": [branch["const"] for branch in real]}]
                else:
                    schema["nullable"] = schema.get("nullable") or len(real) < len(branches)
                schema = _merged((real or branches)[0], schema)
            else:
                break
        types = schema.get("type") or ("object" if "properties" in schema else "string")
        if isinstance(types, list):
            schema["nullable"] = "null" in types and None in schema.get("enum", [None])
            types = next((kind for kind in types if kind != "null"), "null")
        return Field(name, schema, types)

    def _find(self, wanted: Field, evidence: Evidence, depth: int, *, required: bool) -> Any:
        if "const" in wanted.schema or wanted.type == "null":
            return wanted.schema.get("const") if required else None
        if wanted.type not in ("object", "array") or "enum" in wanted.schema:
            return evidence.find(wanted, loosely=True, required=required)
        if depth > 3:
            return None
        if wanted.type == "array":
            items = self._array(wanted, evidence, depth)
            return items if len(items) >= max(1, wanted.schema.get("minItems", 0)) else None
        already = len(self.missing)
        found = self._object(wanted, evidence, depth)
        if (
            depth
            and (not any(found.values()) or self.missing[already:])
            and (not required or _may_lack(wanted))
        ):
            del self.missing[already:]
            return None
        return found

    def _object(self, whole: Field, evidence: Evidence, depth: int) -> dict[str, Any]:
        fields, required = self.fields(whole.schema), whole.schema.get("required", ())
        # First the values that the text ties to a field, so that no other field takes them.
        found = {
            wanted.name: evidence.find(wanted, loosely=False, required=False)
            for wanted in fields
            if wanted.type in ("string", "number", "integer") and "const" not in wanted.schema
        }
        if "name" in found and not depth and evidence.sources:
            thing = values.thing_named(fields, evidence.sources[0].text)
            if thing and fits(thing, next(f.schema for f in fields if f.name == "name")):
                found["name"] = thing
        filled = {}
        for wanted in fields:
            # Where there is no tool to misuse, even an optional field is worth a loose search.
            needed = wanted.name in required and not _may_lack(wanted)
            needed |= evidence.vocabulary is None and wanted.kind in ("name", "id", "city", "date")
            value = found.get(wanted.name)
            if value is None:
                value = self._find(wanted, evidence, depth + 1, required=needed)
            if value is not None:
                filled[wanted.name] = value
            elif wanted.name in required:
                filled[wanted.name] = self._blank(wanted, evidence, depth + 1)
        return filled

    def _array(self, whole: Field, evidence: Evidence, depth: int) -> list[Any]:
        if "prefixItems" in whole.schema:
            return []
        item = self.field(whole.name, whole.schema.get("items"))
        item = Field(item.name, {"description": whole.description} | item.schema, item.type)
        for source in (source for source in evidence.sources if source.current):
            if item.type == "object":
                # Cut the text ever finer, and keep the cut that yields most items.
                cuts = [[said(p) for p in cut.split(source.text, MOST_ITEMS)] for cut in _CUTS]
            else:
                cuts = [_pieces(item, source, after_colon=evidence.vocabulary is not None)]
            if found := max(
                (self._items(item, pieces, evidence, depth) for pieces in cuts), key=len
            ):
                return found[: whole.schema.get("maxItems")]
        return []

    def _items(
        self, item: Field, pieces: list[Source], evidence: Evidence, depth: int
    ) -> list[Any]:
        found = []
        least = min(2, len(item.schema.get("properties", ())))
        for piece in pieces[:MOST_ITEMS]:
            already = len(self.missing)
            own = replace(evidence, sources=[piece], used=set(), vocabulary=item.terms)
            value = self._find(item, own, depth + 1, required=True)
            thin = isinstance(value, dict) and sum(map(bool, value.values())) < least
            if value is not None and not self.missing[already:] and not thin and value not in found:
                found.append(value)
            del self.missing[already:]
        return found

    def _blank(self, wanted: Field, evidence: Evidence, depth: int) -> Any:
        schema = wanted.schema
        if depth > DEEPEST:
            raise UnfillableError
        if "const" in schema:
            return schema["const"]
        if schema.get("default") is not None:
            return schema["default"]
        if schema.get("nullable") or wanted.type == "null":
            return None
        if wanted.type == "boolean" and "enum" not in schema:
            return False
        if wanted.type == "object" and "enum" not in schema:
            needed = [f for f in self.fields(schema) if f.name in schema.get("required", ())]
            return {inner.name: self._blank(inner, evidence, depth + 1) for inner in needed}
        if fallback := choices.non_committal(schema.get("enum", ())):
            return fallback[0]
        self.missing.append(wanted.name)
        if "enum" in schema:
            return schema["enum"][0]
        if wanted.type == "array":
            shapes = list(schema.get("prefixItems", ()))
            shapes += [schema.get("items")] * min(
                schema.get("minItems", 0) - len(shapes), MOST_STEPS
            )
            if schema.get("uniqueItems") and len(shapes) > 1:
                raise UnfillableError
            return [
                self._blank(self.field(wanted.name, shape), evidence, depth + 1) for shape in shapes
            ]
        if wanted.type == "string":
            return blank_text(schema, evidence.language)
        return blank_number(schema, whole=wanted.type == "integer")


def _may_lack(wanted: Field) -> bool:
    return bool(wanted.schema.get("nullable")) or "default" in wanted.schema


def _merged(inner: Schema, outer: Schema) -> Schema:
    merged = inner | outer
    if "properties" in inner and "properties" in outer:
        merged["properties"] = inner["properties"] | outer["properties"]
    if "required" in inner and "required" in outer:
        merged["required"] = [*inner["required"], *outer["required"]]
    return merged


def _pieces(item: Field, source: Source, *, after_colon: bool) -> list[Source]:
    """One source for each item of a list of plain values."""
    if "enum" in item.schema:
        texts = [str(option) for option in choices.mentioned(item.schema["enum"], source.text)]
    elif listed := values.labelled(item, source.pairs):
        texts = _LIST_SEPARATOR.split(listed)
    elif found := values.candidates(item, source.text):
        texts = [entity.text for entity in found]
    else:
        tail = re.split(r"[:：]", source.text, maxsplit=1)[1:] if after_colon else []
        listed = values.after_its_name(item, source.text) or "".join(tail)
        if not listed and item.kind == "other" and (run := _NAMED_THINGS.search(source.text)):
            listed = run[0]
        texts = _LIST_SEPARATOR.split(listed) if _LIST_SEPARATOR.search(listed) else []
    return [Source(pairs=[(item.name, text.strip(" .。"))]) for text in texts if text.strip()]
