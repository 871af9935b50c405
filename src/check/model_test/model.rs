//! A repository of schemas as data, and the changes that people make to one.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Syntax {
    Avsc,
    Idl,
    Proto,
    Json,
    Yaml,
}

#[derive(Clone)]
pub(super) struct Schema {
    /// Its type and its fields are named after it.
    pub(super) id: usize,
    pub(super) syntax: Syntax,
    pub(super) folder: String,
    pub(super) stem: String,
    /// Beside the four that it starts with.
    pub(super) added_fields: usize,
    /// The schema that one of its fields refers to.
    pub(super) uses: Option<usize>,
    pub(super) has_configured_name: bool,
    pub(super) has_link: bool,
    pub(super) is_indented: bool,
    pub(super) is_deleted: bool,
    /// Its first field has another type.
    pub(super) is_broken: bool,
    role: Role,
    is_released: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Others refer to it.
    Shared,
    /// It is shared and excluded, so only its users can show a break.
    Vendored,
    /// It stays, so that the vendored schema always has a user.
    Anchor,
    Event,
}

#[derive(Clone)]
pub(super) struct Model {
    pub(super) schemas: Vec<Schema>,
    pub(super) is_transitive: bool,
    pub(super) log: Vec<String>,
    random: Rng,
    names_made: usize,
}

pub(super) const VENDOR: &str = "vendor";

impl Model {
    pub(super) fn new(seed: u64) -> Self {
        let mut model = Self {
            schemas: Vec::new(),
            is_transitive: false,
            log: Vec::new(),
            random: Rng::with_seed(seed),
            names_made: 0,
        };
        for syntax in [Syntax::Avsc, Syntax::Proto, Syntax::Json] {
            let vendored = model.add(syntax, Role::Vendored, None);
            let shared = model.add(syntax, Role::Shared, Some(vendored));
            model.add(syntax, Role::Anchor, Some(shared));
        }
        for _ in 0..5 {
            model.add_event();
        }
        model
    }

    pub(super) fn commit(&mut self) {
        self.schemas
            .iter_mut()
            .for_each(|schema| schema.is_released |= !schema.is_deleted);
        self.log.push("commit".to_owned());
    }

    /// A few harmless steps.
    pub(super) fn change(&mut self) {
        let mut edited = Vec::new();
        for _ in 0..self.random.usize(1..=4) {
            let step = self.step(&mut edited);
            self.log.push(step);
        }
    }

    /// The same change with one break more, mostly in a schema that the change also did something else to.
    pub(super) fn with_break(&self) -> Self {
        let mut broken = self.clone();
        let released = self.schemas.iter().filter(|schema| schema.is_released && !schema.is_deleted);
        let steps: Vec<&String> = self.log.iter().rev().take_while(|step| *step != "commit").collect();
        let is_touched = |schema: &&Schema| steps.iter().any(|step| step.ends_with(&format!(" #{}", schema.id)));
        let touched: Vec<&Schema> = released.clone().filter(is_touched).collect();
        let choices = if touched.is_empty() || broken.random.u8(..4) == 0 {
            released.collect()
        } else {
            touched
        };
        let id = choices[broken.random.usize(..choices.len())].id;
        broken.schemas[id].is_broken = true;
        broken.log.push(format!("break #{id}"));
        broken
    }

    /// A schema gains at most one field in a change, so that it stays recognisable; `edited` have gained theirs.
    fn step(&mut self, edited: &mut Vec<usize>) -> String {
        let deleted: Vec<usize> = self
            .schemas
            .iter()
            .filter(|schema| schema.is_deleted)
            .map(|schema| schema.id)
            .collect();
        let live: Vec<usize> = self
            .schemas
            .iter()
            .filter(|schema| !schema.is_deleted)
            .map(|schema| schema.id)
            .collect();
        let id = match self.random.choice(deleted) {
            Some(id) if self.random.u8(..3) == 0 => id,
            _ => live[self.random.usize(..live.len())],
        };
        let (name, folder, kind) = (self.fresh_name(), self.some_folder(), self.random.u8(..12));
        let schema = &mut self.schemas[id];
        let is_ours = schema.role != Role::Vendored;
        let what = match kind {
            _ if schema.is_deleted => {
                schema.is_deleted = false;
                match kind % 4 {
                    0 => schema.folder = folder,
                    1 => schema.stem = name,
                    2 => schema.respell(),
                    _ => {}
                }
                "restore"
            }
            0 | 1 if is_ours => {
                schema.folder = folder;
                "move"
            }
            2 if is_ours => {
                schema.stem = name;
                "rename"
            }
            3 if is_ours => {
                let old = schema.folder.clone();
                let moved = self
                    .schemas
                    .iter_mut()
                    .filter(|schema| schema.folder == old && !schema.is_deleted);
                moved.for_each(|schema| schema.folder = format!("{name}/events"));
                "move the folder of"
            }
            4 | 5 if schema.role == Role::Event => {
                schema.is_deleted = true;
                "delete"
            }
            6 if is_ours => {
                schema.has_configured_name ^= true;
                "toggle the configured name of"
            }
            7 if is_ours => {
                schema.has_link ^= true;
                "toggle the link to"
            }
            8 if schema.role == Role::Event => {
                schema.respell();
                "respell"
            }
            9 => {
                self.is_transitive ^= true;
                self.add_event();
                "toggle the mode and add an event, beside"
            }
            10 if !edited.contains(&id) => {
                schema.added_fields += 1;
                edited.push(id);
                "add a field to"
            }
            _ => {
                schema.is_indented ^= true;
                "reformat"
            }
        };
        format!("{what} {} #{id}", self.schemas[id].path())
    }

    fn add_event(&mut self) {
        let syntax = [Syntax::Avsc, Syntax::Idl, Syntax::Proto, Syntax::Json, Syntax::Yaml][self.random.usize(..5)];
        let fits = |schema: &&Schema| schema.role == Role::Shared && schema.syntax == syntax.of_shared_types();
        let shared = self.schemas.iter().find(fits).map(|schema| schema.id);
        let uses = if syntax != Syntax::Idl && self.random.bool() { shared } else { None };
        self.add(syntax, Role::Event, uses);
    }

    fn add(&mut self, syntax: Syntax, role: Role, uses: Option<usize>) -> usize {
        let id = self.schemas.len();
        let folder = if role == Role::Vendored { VENDOR.to_owned() } else { self.some_folder() };
        let stem = self.fresh_name();
        self.schemas.push(Schema {
            id,
            syntax,
            folder,
            stem,
            added_fields: 0,
            uses,
            has_configured_name: role != Role::Vendored && self.random.u8(..4) == 0,
            has_link: false,
            is_indented: false,
            is_deleted: false,
            is_broken: false,
            role,
            is_released: false,
        });
        id
    }

    fn some_folder(&mut self) -> String {
        ["billing", "shipping", "shop/events"][self.random.usize(..3)].to_owned()
    }

    fn fresh_name(&mut self) -> String {
        self.names_made += 1;
        format!("n{}x", self.names_made)
    }
}

impl Schema {
    pub(super) fn path(&self) -> String {
        format!("{}/{}.{}", self.folder, self.stem, self.syntax.extension())
    }

    /// Writes it in the format's other syntax.
    fn respell(&mut self) {
        self.syntax = match self.syntax {
            Syntax::Avsc if self.uses.is_none() => Syntax::Idl,
            Syntax::Idl => Syntax::Avsc,
            Syntax::Json => Syntax::Yaml,
            Syntax::Yaml => Syntax::Json,
            only => only,
        };
    }
}

impl Syntax {
    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Avsc => "avsc",
            Self::Idl => "avdl",
            Self::Proto => "proto",
            Self::Json => "json",
            Self::Yaml => "yaml",
        }
    }

    fn of_shared_types(self) -> Self {
        match self {
            Self::Avsc | Self::Idl => Self::Avsc,
            Self::Proto => Self::Proto,
            Self::Json | Self::Yaml => Self::Json,
        }
    }
}
