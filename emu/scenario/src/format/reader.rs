//! Walks a scenario file's top level, handing out its settings and its steps as they come.

use saphyr_parser::Event;

use super::error::Flaw;
use super::source::Chars;
use super::yaml::{Content, Entry, Keys, Node, Yaml};
use crate::text::keyword;

pub(super) enum Item {
    Setting(Entry),
    Step(Node),
}

#[derive(PartialEq)]
enum Place {
    Start,
    Settings,
    Steps,
    End,
}

pub(super) struct Reader {
    yaml: Yaml,
    place: Place,
    keys: Keys,
}

impl Reader {
    pub(super) fn new(chars: Chars) -> Self {
        Self { yaml: Yaml::new(chars), place: Place::Start, keys: Keys::default() }
    }

    pub(super) fn next_item(&mut self) -> Result<Option<Item>, Flaw> {
        while self.place != Place::End {
            let item = match self.place {
                Place::Start => self.start().map(|()| None)?,
                Place::Steps => self.step()?.map(Item::Step),
                _ => self.setting()?.map(Item::Setting),
            };
            if item.is_some() {
                return Ok(item);
            }
        }
        Ok(None)
    }

    fn start(&mut self) -> Result<(), Flaw> {
        self.place = match self.yaml.token()? {
            (Event::MappingStart(..), _) => Place::Settings,
            (Event::StreamEnd, _) => Place::End,
            (Event::Scalar(text, ..), _) if text.is_empty() || text == "~" => Place::Start,
            (_, line) => {
                return Err(Flaw::new(line, "expected a scenario: `name:`, `seed:` and a list of `steps:`"));
            }
        };
        Ok(())
    }

    fn setting(&mut self) -> Result<Option<Entry>, Flaw> {
        let Some((key, line)) = self.yaml.key(&mut self.keys)? else {
            return self.finish().map(|()| None);
        };
        let first = self.yaml.token()?;
        if keyword(&key) == "steps" && matches!(first.0, Event::SequenceStart(..)) {
            self.place = Place::Steps;
            return Ok(None);
        }
        let value = Node { line, ..self.yaml.node(first)? };
        Ok(Some(Entry { key, line, value }))
    }

    fn step(&mut self) -> Result<Option<Node>, Flaw> {
        match self.yaml.token()? {
            (Event::SequenceEnd, _) => {
                self.place = Place::Settings;
                Ok(None)
            }
            first => self.yaml.node(first).map(Some),
        }
    }

    /// A closing `---` is harmless; a second scenario would silently not run.
    fn finish(&mut self) -> Result<(), Flaw> {
        self.place = Place::End;
        loop {
            let first = self.yaml.token()?;
            if first.0 == Event::StreamEnd {
                return Ok(());
            }
            let node = self.yaml.node(first)?;
            if !matches!(node.content, Content::Empty) {
                return Err(node.flaw("a second YAML document; give each scenario a file of its own"));
            }
        }
    }
}
