//! The firmware's global and static variables, which scenarios `expect` by name.

use std::collections::BTreeMap;

use addr2line::gimli::{self, AttributeValue, EndianSlice, LittleEndian, UnitOffset, constants as dw};
use mino_sim::Value;
use mino_sim::chip::{End, Wiring};
use object::elf::SHF_WRITE;
use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, SymbolKind};

use crate::stack::demangled;
use crate::{Elf, Program};

/// A variable with more members and elements than this is a buffer or a library's state, and is left out.
const MOST_PARTS: usize = 64;
const MOST_DEPTH: usize = 24;
const LONGEST_TEXT: u64 = 128;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = gimli::UnitRef<'a, Bytes<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// A number or a string in RAM. A member is named `outer.inner`, and an element `array.3`.
pub struct Variable {
    /// As a scenario spells it.
    pub name: String,
    /// Where it is.
    pub address: u32,
    /// Its bytes.
    pub size: u32,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Unsigned,
    Signed,
    Truth,
    Float,
    Text,
    Choice(Vec<(i64, String)>),
}

impl Variable {
    /// Its value, given those bytes.
    pub fn read(&self, bytes: &[u8]) -> Value {
        let unsigned = bytes.iter().take(8).rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let spare = 64 - 8 * bytes.len().clamp(1, 8);
        let signed = |number: u64| (number << spare).cast_signed() >> spare;
        let text = match &self.form {
            Form::Signed => return signed(unsigned).into(),
            Form::Truth => return (unsigned != 0).into(),
            Form::Text => {
                return String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or(bytes))
                    .into_owned()
                    .into();
            }
            Form::Unsigned => unsigned.to_string(),
            Form::Float if bytes.len() == 4 => f32::from_bits(unsigned as u32).to_string(),
            Form::Float => f64::from_bits(unsigned).to_string(),
            Form::Choice(choices) => {
                let choice =
                    choices.iter().find(|(number, _)| signed(number.cast_unsigned()) == signed(unsigned));
                choice.map_or_else(|| unsigned.to_string(), |(_, name)| name.clone())
            }
        };
        text.parse::<i64>().map_or_else(|_| text.into(), Value::from)
    }
}

/// A whole variable: the function, module or file that it is in, and its parts.
struct Found {
    scope: String,
    name: String,
    parts: Vec<Variable>,
}

impl Program {
    /// Its variables. A name that several have is written `scope::name`, and so is one that the board has taken.
    pub fn variables(&self, wiring: &Wiring) -> Vec<Variable> {
        self.elf().map(|elf| of(&elf, wiring)).unwrap_or_default()
    }
}

fn of(elf: &Elf<'_>, wiring: &Wiring) -> Vec<Variable> {
    let mut found = BTreeMap::new();
    // Debug information that cannot be read leaves the symbols.
    let _ = from_debug_information(elf, &mut found);
    for symbol in elf
        .symbols()
        .filter(|symbol| symbol.kind() == SymbolKind::Data && matches!(symbol.size(), 1 | 2 | 4 | 8))
    {
        let (path, address) = (demangled(symbol.name().unwrap_or_default()), symbol.address() as u32);
        let (scope, name) = path.rsplit_once("::").unwrap_or(("global", &path));
        let parts =
            vec![Variable { name: String::new(), address, size: symbol.size() as u32, form: Form::Unsigned }];
        found.entry(address).or_insert(Found { scope: scope.into(), name: name.into(), parts });
    }
    let is_writable =
        |flags| matches!(flags, SectionFlags::Elf { sh_flags } if sh_flags & u64::from(SHF_WRITE) != 0);
    let ram = elf.sections().filter(|section| is_writable(section.flags()));
    let ram: Vec<_> = ram.map(|section| section.address()..section.address() + section.size()).collect();
    found.retain(|&address, _| address != 0 && ram.iter().any(|ram| ram.contains(&address.into())));

    let mut uses = BTreeMap::<String, usize>::new();
    let board_names = wiring.wires.iter().filter_map(|wire| match &wire.end {
        End::Output(name) | End::Voltage(name) | End::Terminal(Some(name), _) => Some(name),
        _ => None,
    });
    board_names
        .chain(found.values().map(|found| &found.name))
        .for_each(|name| *uses.entry(name.clone()).or_default() += 1);
    let mut variables = BTreeMap::new();
    for Found { scope, name, parts } in found.into_values() {
        let name = if uses[&name] > 1 { format!("{scope}::{name}") } else { name };
        for part in parts {
            let name = format!("{name}{}", part.name);
            // What is still ambiguous cannot be read.
            variables
                .entry(name.clone())
                .and_modify(|known| *known = None)
                .or_insert(Some(Variable { name, ..part }));
        }
    }
    variables.into_values().flatten().collect()
}

fn from_debug_information(elf: &Elf<'_>, found: &mut BTreeMap<u32, Found>) -> gimli::Result<()> {
    let section =
        |id: gimli::SectionId| elf.section_by_name(id.name()).and_then(|section| section.data().ok());
    let dwarf = gimli::Dwarf::load(|id| {
        gimli::Result::Ok(Bytes::new(section(id).unwrap_or_default(), LittleEndian))
    })?;
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        let (unit, mut scopes, mut is_rust) = (unit.unit_ref(&dwarf), Vec::<(isize, String)>::new(), false);
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            scopes.retain(|(depth, _)| *depth < entry.depth());
            if matches!(entry.tag(), dw::DW_TAG_compile_unit | dw::DW_TAG_subprogram | dw::DW_TAG_namespace) {
                is_rust |=
                    entry.attr_value(dw::DW_AT_language) == Some(AttributeValue::Language(dw::DW_LANG_Rust));
                let name = name(unit, entry)
                    .map(|name| name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned());
                scopes.extend(name.map(|name| (entry.depth(), name)));
            }
            let Some(address) = address(unit, entry) else { continue };
            let declaration = linked(unit, entry, dw::DW_AT_specification)
                .or_else(|| linked(unit, entry, dw::DW_AT_abstract_origin));
            let entries = || [Some(entry), declaration.as_ref()].into_iter().flatten();
            let mut walk = Walk { unit, is_rust, parts: Vec::new(), visits: 0 };
            if let Some(kind) = entries().find_map(|entry| linked(unit, entry, dw::DW_AT_type)) {
                walk.add(&kind, "", address, 0);
            }
            let scope = scopes.last().map(|(_, scope)| scope.clone()).unwrap_or_default();
            let parts = if walk.is_spent() { Vec::new() } else { walk.parts };
            found.extend(
                entries()
                    .find_map(|entry| name(unit, entry))
                    .map(|name| (address, Found { scope, name, parts })),
            );
        }
    }
    Ok(())
}

fn name<'a>(unit: Unit<'a>, entry: &Entry<'a>) -> Option<String> {
    Some(unit.attr_string(entry.attr_value(dw::DW_AT_name)?).ok()?.to_string_lossy().into())
}

fn number(entry: &Entry<'_>, attribute: dw::DwAt) -> Option<u64> {
    let value = entry.attr_value(attribute)?;
    value.udata_value().or(value.sdata_value().map(i64::cast_unsigned))
}

fn linked<'a>(unit: Unit<'a>, entry: &Entry<'a>, attribute: dw::DwAt) -> Option<Entry<'a>> {
    let AttributeValue::UnitRef(offset) = entry.attr_value(attribute)? else { return None };
    unit.entry(offset).ok()
}

fn children<'a>(unit: Unit<'a>, parent: UnitOffset) -> Vec<Entry<'a>> {
    let (mut all, Ok(mut tree)) = (Vec::new(), unit.entries_tree(Some(parent))) else { return Vec::new() };
    let mut children = tree.root().map(gimli::EntriesTreeNode::children);
    while let Some(child) = children.as_mut().ok().and_then(|children| children.next().ok()?) {
        all.push(child.entry().clone());
    }
    all
}

/// That of a variable which has one place for good.
fn address<'a>(unit: Unit<'a>, entry: &Entry<'a>) -> Option<u32> {
    let location = entry.attr_value(dw::DW_AT_location).filter(|_| entry.tag() == dw::DW_TAG_variable)?;
    let mut operations = location.exprloc_value()?.operations(unit.encoding());
    let base = match operations.next().ok()?? {
        gimli::Operation::Address { address } => address,
        gimli::Operation::AddressIndex { index } => unit.address(index).ok()?,
        _ => return None,
    };
    // LLVM merges small variables.
    match operations.next().ok()? {
        None => Some(base as u32),
        Some(gimli::Operation::PlusConstant { value }) => Some(base.wrapping_add(value) as u32),
        Some(_) => None,
    }
}

/// Takes a type apart.
struct Walk<'a> {
    unit: Unit<'a>,
    is_rust: bool,
    parts: Vec<Variable>,
    visits: usize,
}

impl<'a> Walk<'a> {
    fn is_spent(&self) -> bool {
        self.parts.len() > MOST_PARTS || self.visits > MOST_PARTS * MOST_DEPTH
    }

    /// Returns the type's size, if it is known.
    fn add(&mut self, kind: &Entry<'a>, path: &str, address: u32, depth: usize) -> Option<u64> {
        self.visits += 1;
        let (unit, size) = (self.unit, number(kind, dw::DW_AT_byte_size));
        let (inner, own_name) = (linked(unit, kind, dw::DW_AT_type), name(unit, kind).unwrap_or_default());
        // The handles of ST's HAL would outnumber all the rest.
        if depth > MOST_DEPTH || self.is_spent() || own_name.ends_with("HandleTypeDef") {
            return size;
        }
        let form = match kind.tag() {
            dw::DW_TAG_typedef
            | dw::DW_TAG_const_type
            | dw::DW_TAG_volatile_type
            | dw::DW_TAG_atomic_type => {
                return self.add(&inner?, path, address, depth + 1);
            }
            dw::DW_TAG_base_type => match kind.attr_value(dw::DW_AT_encoding)? {
                AttributeValue::Encoding(dw::DW_ATE_signed | dw::DW_ATE_signed_char) => Form::Signed,
                AttributeValue::Encoding(dw::DW_ATE_boolean) => Form::Truth,
                AttributeValue::Encoding(dw::DW_ATE_float) => Form::Float,
                _ => Form::Unsigned,
            },
            dw::DW_TAG_enumeration_type => {
                let choice = |entry: &Entry<'a>| {
                    Some((number(entry, dw::DW_AT_const_value)?.cast_signed(), name(unit, entry)?))
                };
                Form::Choice(children(unit, kind.offset()).iter().filter_map(choice).collect())
            }
            dw::DW_TAG_structure_type | dw::DW_TAG_class_type => {
                let mut members = children(unit, kind.offset());
                members.retain(|member| {
                    member.tag() == dw::DW_TAG_member && !member.has_attr(dw::DW_AT_bit_size)
                });
                for member in &members {
                    // A cell or an atomic goes by the name of what it wraps.
                    let is_wrapper = self.is_rust
                        && ["Atomic", "Cell<", "UnsafeCell<", "Mutex<", "Align"]
                            .iter()
                            .any(|start| own_name.starts_with(start));
                    let path = name(unit, member)
                        .filter(|_| !is_wrapper)
                        .map_or(path.into(), |name| format!("{path}.{name}"));
                    if let Some((offset, kind)) = number(member, dw::DW_AT_data_member_location).zip(linked(
                        unit,
                        member,
                        dw::DW_AT_type,
                    )) {
                        self.add(&kind, &path, address.wrapping_add(offset as u32), depth + 1);
                    }
                }
                if let Some(last) =
                    self.parts.last_mut().filter(|_| own_name == "AtomicBool" || own_name == "Atomic<bool>")
                {
                    last.form = Form::Truth;
                }
                return size;
            }
            dw::DW_TAG_array_type => return self.add_array(kind, &inner?, path, address, depth),
            _ => return size,
        };
        self.push(path, address, size.filter(|size| (1..=8).contains(size))?, form)
    }

    fn add_array(
        &mut self,
        array: &Entry<'a>,
        element: &Entry<'a>,
        path: &str,
        address: u32,
        depth: usize,
    ) -> Option<u64> {
        let [range] = &children(self.unit, array.offset())[..] else { return None };
        let count = number(range, dw::DW_AT_count)
            .or_else(|| number(range, dw::DW_AT_upper_bound)?.checked_add(1))?;
        if name(self.unit, element).is_some_and(|name| name == "char") && !self.is_rust {
            return self.push(path, address, count.min(LONGEST_TEXT), Form::Text).map(|_| count);
        }
        let mut size = 0;
        for index in 0..count.min(MOST_PARTS as u64 + 1) {
            size = self.add(
                element,
                &format!("{path}.{index}"),
                address.wrapping_add(index.wrapping_mul(size) as u32),
                depth + 1,
            )?;
        }
        count.checked_mul(size)
    }

    fn push(&mut self, path: &str, address: u32, size: u64, form: Form) -> Option<u64> {
        self.parts.push(Variable { name: path.into(), address, size: size as u32, form });
        Some(size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_read_by_their_type() {
        let read =
            |form, bytes: &[u8]| Variable { name: String::new(), address: 0, size: 0, form }.read(bytes);
        assert_eq!(read(Form::Signed, &[0xFE, 0xFF]), Value::Number(-2));
        assert_eq!(read(Form::Unsigned, &[0xFE, 0xFF]), Value::Number(65_534));
        assert_eq!(read(Form::Float, &21.5_f32.to_le_bytes()), Value::from("21.5"));
        assert_eq!(read(Form::Float, &3_f64.to_le_bytes()), Value::Number(3));
        assert_eq!(read(Form::Text, b"ok\0left over"), Value::from("ok"));
        let choices = Form::Choice(vec![(-1, "LOST".into()), (2, "MENU".into())]);
        assert_eq!(
            [0xFF, 2, 3].map(|byte| read(choices.clone(), &[byte]).to_string()),
            ["LOST", "MENU", "3"]
        );
    }
}
