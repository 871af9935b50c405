//! Which properties a schema declares in each part of a message, whatever branch, condition or definition names them.

use std::collections::hash_map::Entry as Slot;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::graph::{Graph, Id, SubschemaRef};
use super::step::{Step, members};
use super::table::{Row, Table};
use crate::base::{Budget, Exhausted, Value, limits};
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

/// A place in a layout's parts.
pub(crate) type PartId = usize;

/// The part of which nothing is declared: a scalar, or an object of any form.
pub(crate) const UNDESCRIBED: PartId = 0;

pub(crate) struct Layout {
    pub(crate) graph: Arc<Graph>,
    pub(crate) root: PartId,
    parts: Vec<Part>,
    /// Each subschema with each part that it may describe, sorted.
    described: Vec<(Id, PartId)>,
}

/// All the values of a message that the same subschemas may describe.
pub(crate) struct Part {
    /// Those under `properties`, unless they are `false`, and those that are only required.
    pub(crate) properties: Table<Property>,
    /// The first subschema that has `properties`.
    owner: Option<Id>,
    /// The subschemas that describe further properties, by a pattern or by a schema for the rest.
    maps: Vec<Id>,
    map_values: PartId,
    items: PartId,
}

pub(crate) struct Property {
    /// The first schema that declares it. `None` if it is only required.
    schema: Option<Id>,
    part: PartId,
}

impl Layout {
    /// Fails for a schema whose unions combine in too many ways.
    pub(crate) fn of(graph: &Arc<Graph>) -> Result<Self, Exhausted> {
        let mut builder = Builder {
            graph,
            budget: Budget::new(limits::WITNESS_STEPS + 256 * graph.subschemas.len(), 0),
            ids: HashMap::from_iter([(Vec::new(), UNDESCRIBED)]),
            schemas: vec![Vec::new()],
            described: Vec::new(),
        };
        let root = builder.part_id(&[0])?;
        let mut parts = Vec::new();
        while let Some(schemas) = builder.schemas.get_mut(parts.len()).map(std::mem::take) {
            parts.push(builder.part(&schemas)?);
        }
        let mut described = builder.described;
        described.sort_unstable();
        described.dedup();
        Ok(Self { graph: Arc::clone(graph), root, parts, described })
    }

    pub(crate) fn part(&self, id: PartId) -> &Part {
        &self.parts[id]
    }

    /// The part that `step` leads to. `None` for a property that is not declared.
    pub(crate) fn member(&self, id: PartId, step: Step<&str>) -> Option<PartId> {
        let part = self.part(id);
        let name = match step {
            Step::Item(_) | Step::OtherItem => return Some(part.items),
            Step::OtherProperty => return Some(part.map_values),
            Step::Property(name) => name,
        };
        if let Some(row) = part.properties.get(name) {
            return Some(row.value.part);
        }
        let covers = |sub: SubschemaRef<'_>| {
            rest_schemas(sub).next().is_some()
                || sub.patterns().any(|(pattern, _)| pattern.matches(name) != Some(false))
        };
        if part.maps.iter().any(|&id| covers(self.graph.sub(id))) {
            Some(part.map_values)
        } else {
            None
        }
    }

    /// The first schema that lists the part's properties. Without one, no name was left out on purpose.
    pub(crate) fn owner(&self, id: PartId) -> Option<SubschemaRef<'_>> {
        Some(self.graph.sub(self.part(id).owner?))
    }

    /// The first schema that declares the property `name`.
    pub(crate) fn declaration(&self, id: PartId, name: &str) -> Option<SubschemaRef<'_>> {
        Some(self.graph.sub(self.part(id).properties.get(name)?.value.schema?))
    }

    /// Whether every property in the message is declared.
    pub(crate) fn declares_all_of(&self, message: &Value) -> bool {
        self.declares_all_in(self.root, message)
    }

    fn declares_all_in(&self, id: PartId, value: &Value) -> bool {
        members(value).all(|(step, member)| self.member(id, step).is_some_and(|id| self.declares_all_in(id, member)))
    }

    /// Whether `name` is certain to be undeclared wherever `sub` applies.
    pub(crate) fn lacks(&self, sub: SubschemaRef<'_>, name: &str) -> bool {
        let parts = self.parts_of(sub);
        !parts.is_empty() && parts.iter().all(|&(_, id)| self.member(id, Step::Property(name)).is_none())
    }

    /// Every name that is declared wherever `sub` applies. `None` if they cannot be listed.
    pub(crate) fn names(&self, sub: SubschemaRef<'_>) -> Option<Vec<&str>> {
        let parts: Vec<&Part> = self.parts_of(sub).iter().map(|&(_, id)| self.part(id)).collect();
        if parts.is_empty() || parts.iter().any(|part| !part.maps.is_empty()) {
            return None;
        }
        Some(parts.into_iter().flat_map(|part| part.properties.names()).collect())
    }

    /// Empty for a subschema of another graph, and for one that describes no value, such as a `not`.
    fn parts_of(&self, sub: SubschemaRef<'_>) -> &[(Id, PartId)] {
        if !std::ptr::eq(sub.graph, &*self.graph) {
            return &[];
        }
        let start = self.described.partition_point(|&(id, _)| id < sub.id);
        let end = self.described.partition_point(|&(id, _)| id <= sub.id);
        &self.described[start..end]
    }
}

struct Builder<'a> {
    graph: &'a Graph,
    budget: Budget,
    /// Each part is known by the subschemas that say something of its members.
    ids: HashMap<Vec<Id>, PartId>,
    schemas: Vec<Vec<Id>>,
    described: Vec<(Id, PartId)>,
}

impl Builder<'_> {
    /// The part that `starts` describe, together with all that applies to the same value.
    fn part_id(&mut self, starts: &[Id]) -> Result<PartId, Exhausted> {
        let mut reached = starts.to_vec();
        let (mut seen, mut next) = (HashSet::default(), 0);
        while let Some(&id) = reached.get(next) {
            self.budget.step()?;
            for entry in self.graph.subschemas[id]
                .entries
                .iter()
                .filter(|entry| entry.keyword.applies_in_place())
            {
                reached.extend(entry.schemas().filter(|&inner| seen.insert(inner)));
            }
            next += 1;
        }
        let describes_members = |id: &Id| {
            let mut keywords = self.graph.subschemas[*id].entries.iter().map(|entry| entry.keyword);
            keywords
                .any(|keyword| keyword.applies_to_members() || matches!(keyword, Keyword::Required | Keyword::Contains))
        };
        let mut schemas: Vec<Id> = reached.iter().copied().filter(describes_members).collect();
        schemas.sort_unstable();
        schemas.dedup();
        let part = match self.ids.entry(schemas) {
            Slot::Occupied(known) => *known.get(),
            Slot::Vacant(slot) => {
                self.schemas.push(slot.key().clone());
                *slot.insert(self.schemas.len() - 1)
            }
        };
        self.described.extend(reached.into_iter().map(|id| (id, part)));
        Ok(part)
    }

    fn part(&mut self, schemas: &[Id]) -> Result<Part, Exhausted> {
        let subs: Vec<SubschemaRef<'_>> = schemas.iter().map(|&id| self.graph.sub(id)).collect();
        let (mut maps, mut map_values, mut items) = (Vec::new(), Vec::new(), Vec::new());
        for &sub in &subs {
            let values: Vec<_> = rest_schemas(sub).chain(sub.patterns().map(|(_, schema)| schema)).collect();
            if !values.is_empty() {
                maps.push(sub.id);
                map_values.extend(values.iter().map(|schema| schema.id));
            }
            for entry in sub
                .get()
                .entries
                .iter()
                .filter(|entry| entry.keyword.group() == Some(Type::Array))
            {
                items.extend(entry.children());
            }
        }
        Ok(Part {
            properties: self.properties(&subs)?,
            owner: subs.iter().find(|sub| sub.has(Keyword::Properties)).map(|sub| sub.id),
            maps,
            map_values: self.part_id(&map_values)?,
            items: self.part_id(&items)?,
        })
    }

    fn properties(&mut self, subs: &[SubschemaRef<'_>]) -> Result<Table<Property>, Exhausted> {
        let declared = subs.iter().flat_map(|sub| sub.named(Keyword::Properties));
        let declared = declared.filter(|(_, schema)| schema.truth != Some(false));
        let required = subs.iter().flat_map(|sub| sub.required()).map(|row| (&*row.name, None));
        let mut names: Vec<(&str, Vec<Id>)> = Vec::new();
        let mut positions = HashMap::default();
        for (name, schema) in declared.map(|(name, schema)| (name, Some(schema.id))).chain(required) {
            self.budget.step()?;
            let position = *positions.entry(name).or_insert(names.len());
            if position == names.len() {
                names.push((name, Vec::new()));
            }
            names[position].1.extend(schema);
        }
        let mut rows = Vec::with_capacity(names.len());
        for (name, schemas) in names {
            let property = Property { schema: schemas.first().copied(), part: self.part_id(&schemas)? };
            rows.push(Row { name: name.into(), span: Default::default(), value: property });
        }
        Ok(Table::new(rows))
    }
}

/// The schemas for all properties that `sub` does not name. `true` and `false` describe none.
fn rest_schemas(sub: SubschemaRef<'_>) -> impl Iterator<Item = SubschemaRef<'_>> {
    let keywords = [Keyword::AdditionalProperties, Keyword::UnevaluatedProperties];
    keywords
        .into_iter()
        .filter_map(move |keyword| sub.child(keyword))
        .filter(|rest| rest.truth.is_none())
}
