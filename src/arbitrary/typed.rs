//! Values of the types in the field table.

use std::vec::Vec;
use std::{format, vec};

use arbitrary::{Result, Unstructured};

use super::offer::Offer;
use super::tree::{Tree, base64, few, text};
use super::{edges, one_in};
use crate::mcp::table::{Layout, Type};
use crate::mcp::{LogLevel, Revision, meta_key};

/// Unusual values for a variable of a URI template.
const VARIABLES: &[&str] =
    &["", "0", "-1", "a", "a/b", "1.5", "%00", "%ff", "%C3%A9", "a%20b", "18446744073709551616"];

/// What the members of one message refer to.
pub(super) struct Context<'c> {
    pub(super) revision: Revision,
    pub(super) offer: &'c Offer,
    /// The id of the request that is being made, answered, cancelled or reported on.
    pub(super) id: Tree,
    pub(super) has_edges: bool,
}

impl Context<'_> {
    pub(super) fn value(&self, data: &mut Unstructured<'_>, of: &Type) -> Result<Tree> {
        let has_lists = self.revision >= Revision::V2025_11_25;
        Ok(match *of {
            Type::Any => Tree::any(data, 2)?,
            Type::Bool => Tree::raw(data.arbitrary::<bool>()?),
            Type::String if self.has_edges => Tree::Text(edges::text(data, true)?),
            Type::String => Tree::Text(text(data)?),
            Type::CountOrNull if one_in(data, 2)? => Tree::raw("null"),
            Type::Count | Type::CountOrNull => Tree::raw(data.arbitrary::<u16>()?),
            Type::Number => Tree::number(data)?,
            Type::Fraction => Tree::raw(data.choose(&["0", "1", "0.5", "1e-3"])?),
            Type::Id => self.id.clone(),
            Type::Level => Tree::text(data.choose(LogLevel::ALL)?.name()),
            Type::Structured if self.revision.is_stateless() => Tree::any(data, 2)?,
            Type::Object | Type::Structured => Tree::map(data, |data| Tree::any(data, 1))?,
            Type::Schema(_) => {
                let property = |data: &mut Unstructured<'_>| {
                    let name = data.choose(&["string", "integer", "boolean", "array"])?;
                    Ok(Tree::object([("type", Tree::text(name))]))
                };
                let properties = Tree::map(data, property)?;
                Tree::object([("type", Tree::text("object")), ("properties", properties)])
            }
            Type::Answer => {
                let kinds = [Type::String, Type::Count, Type::Bool, Type::List(&Type::String, 3)];
                let index = data.choose_index(kinds.len() - usize::from(!has_lists))?;
                self.value(data, kinds.get(index).unwrap_or(&Type::String))?
            }
            Type::Choice(names) => Tree::text(data.choose(names)?),
            Type::List(item, _) => Tree::List(few(data, |data| self.value(data, item))?),
            Type::OneOrList(item) if has_lists && one_in(data, 2)? => {
                self.value(data, &Type::List(item, usize::MAX))?
            }
            Type::OneOrList(item) => self.value(data, item)?,
            Type::Map(item) => Tree::map(data, |data| self.value(data, item))?,
            Type::Struct(layout, types) => self.members(data, layout, types)?,
            Type::Union(union) => {
                let cases: Vec<_> = union.cases.iter().filter(|case| self.has(case)).collect();
                let case = data.choose(&cases)?;
                self.value(data, case)?
            }
        })
    }

    fn has(&self, case: &Type) -> bool {
        !matches!(case, Type::Struct(layout, _) if !layout.revisions.contains(self.revision))
    }

    fn members(&self, data: &mut Unstructured<'_>, layout: &Layout, of: &[Type]) -> Result<Tree> {
        let tag = layout.tag.map(|(key, name)| (key.into(), Tree::text(name)));
        let mut members = Vec::from_iter(tag);
        for ((&key, rule), of) in layout.keys.iter().zip(layout.rules).zip(of) {
            // A peer that declares nothing is asked for nothing, so capabilities are seldom absent.
            let is_capability =
                matches!(key, "tools" | "resources" | "prompts" | "roots" | "sampling" | "logging");
            if rule.revisions.contains(self.revision)
                && (rule.is_required(self.revision) || one_in(data, 3)? != is_capability)
            {
                members.push((key.into(), self.member(data, key, of)?));
            }
        }
        Ok(Tree::Object(members))
    }

    /// A member whose meaning asks more of it than its type does.
    fn member(&self, data: &mut Unstructured<'_>, key: &str, of: &Type) -> Result<Tree> {
        let revision = Tree::text(self.revision.name());
        Ok(match (key, of) {
            ("protocolVersion" | meta_key::PROTOCOL_VERSION, _) => revision,
            ("supportedVersions" | "supported", _) => Tree::List(vec![revision]),
            ("resultType", _) => Tree::text("complete"),
            ("uri", _) if !(self.offer.uris.is_empty() || self.has_edges && one_in(data, 8)?) => {
                let variable = match self.has_edges && one_in(data, 2)? {
                    true => (*data.choose(VARIABLES)?).into(),
                    false => format!("{}", data.arbitrary::<u8>()?),
                };
                Tree::Text(expand(data.choose(&self.offer.uris)?, &variable))
            }
            ("uri" | "uriTemplate" | "url" | "src" | "websiteUrl", Type::String) => {
                Tree::Text(format!("file:///{}", data.arbitrary::<u8>()?))
            }
            ("data" | "blob", Type::String) => base64(data)?,
            // The schemas say that these are whole, where readers take any number.
            ("minimum" | "maximum" | "default", Type::Number) => self.value(data, &Type::Count)?,
            _ => self.value(data, of)?,
        })
    }
}

/// A URI that a template matches.
fn expand(template: &str, variable: &str) -> std::string::String {
    let parts = template.split('{');
    parts
        .map(|it| it.split_once('}').map_or(it.into(), |it| format!("{variable}{}", it.1)))
        .collect()
}
