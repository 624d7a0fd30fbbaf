//! An instance's variables, kept as JSON text so that no number passes through a float.

use compact_str::CompactString;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::base::limits::Limits;

/// One JSON object, keyed by variable name, with no space between its tokens.
///
/// ```
/// use duetime::runtime::Variables;
///
/// let order = Variables::parse(r#"{ "Order": { "Total": 0.10, "Note": "rush" } }"#)?;
/// let patch = Variables::parse(r#"{ "Order": { "Note": null, "Paid": true } }"#)?;
/// assert_eq!(order.patched(&patch)?.json(), r#"{"Order":{"Total":0.10,"Paid":true}}"#);
/// # Ok::<(), duetime::runtime::BadContext>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Variables(
    #[cfg_attr(
        feature = "json-schema",
        schemars(with = "serde_json::Map<String, serde_json::Value>")
    )]
    Box<RawValue>,
);

/// Why a text or a value cannot be a context.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadContext {
    /// It is not JSON.
    #[error("the context is not valid JSON: {0}")]
    Syntax(String),
    /// It is JSON, but no object.
    #[error(r#"the context must be a JSON object, such as `{{"Order": {{"Paid": true}}}}`"#)]
    NotAnObject,
    /// It nests deeper than [`Limits::nesting`].
    #[error("the context nests deeper than the limit of {0} levels")]
    TooDeep(usize),
    /// It is larger than [`Limits::context_bytes`].
    #[error("the context is larger than the limit of {0} bytes")]
    TooLarge(usize),
}

impl From<serde_json::Error> for BadContext {
    fn from(error: serde_json::Error) -> Self {
        Self::Syntax(error.to_string())
    }
}

impl Variables {
    /// Reads a JSON object.
    pub fn parse(json: &str) -> Result<Self, BadContext> {
        Self::from_raw(serde_json::from_str::<&RawValue>(json)?.to_owned())
    }

    /// Takes any value that serialises as an object.
    pub fn of(value: &impl Serialize) -> Result<Self, BadContext> {
        Self::from_raw(serde_json::value::to_raw_value(value)?)
    }

    pub(super) fn from_raw(raw: Box<RawValue>) -> Result<Self, BadContext> {
        if !is_object(raw.get()) {
            return Err(BadContext::NotAnObject);
        }
        Ok(Self(match without_space(raw.get(), Limits::MAX_NESTING)? {
            Some(compact) => RawValue::from_string(compact)?,
            None => raw,
        }))
    }

    /// The object's text.
    pub fn json(&self) -> &str {
        self.0.get()
    }

    /// The result of a JSON merge patch (RFC 7396): objects merge, `null` removes a member, and
    /// anything else replaces it.
    pub fn patched(&self, patch: &Self) -> Result<Self, BadContext> {
        let mut merged = String::with_capacity(self.json().len() + patch.json().len());
        merge(self.json(), patch.json(), &mut merged)?;
        Ok(Self(RawValue::from_string(merged)?))
    }

    pub(super) fn check_limits(&self, limits: &Limits) -> Result<(), BadContext> {
        if self.json().len() > limits.context_bytes {
            return Err(BadContext::TooLarge(limits.context_bytes));
        }
        if limits.nesting < Limits::MAX_NESTING {
            without_space(self.json(), limits.nesting)?;
        }
        Ok(())
    }
}

/// No variables.
impl Default for Variables {
    fn default() -> Self {
        Self(RawValue::from_string("{}".to_owned()).unwrap_or_default())
    }
}

impl PartialEq for Variables {
    fn eq(&self, other: &Self) -> bool {
        self.json() == other.json()
    }
}

impl Eq for Variables {}

fn is_object(json: &str) -> bool {
    json.starts_with('{')
}

/// Valid JSON without the space between its tokens, or `None` if it has none.
fn without_space(json: &str, nesting: usize) -> Result<Option<String>, BadContext> {
    let (mut compact, mut copied) = (String::new(), 0);
    let (mut depth, mut in_string) = (0, false);
    let mut bytes = json.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            _ if in_string => {}
            b'{' | b'[' if depth == nesting => return Err(BadContext::TooDeep(nesting)),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b' ' | b'\t' | b'\r' | b'\n' => {
                compact.push_str(&json[copied..index]);
                copied = index + 1;
            }
            _ => {}
        }
    }
    Ok((copied > 0).then(|| compact + &json[copied..]))
}

/// Recurses as deep as the patch nests, which [`without_space`] has bounded.
fn merge(target: &str, patch: &str, out: &mut String) -> serde_json::Result<()> {
    type Members<'a> = IndexMap<CompactString, &'a RawValue, foldhash::fast::RandomState>;

    if !is_object(patch) {
        out.push_str(patch);
        return Ok(());
    }
    let old: Members<'_> =
        if is_object(target) { serde_json::from_str(target)? } else { Members::default() };
    let new: Members<'_> = serde_json::from_str(patch)?;
    let kept = old.iter().map(|(name, value)| (name, value.get(), new.get(name)));
    let added = new.iter().filter(|(name, _)| !old.contains_key(*name));
    out.push('{');
    let mut separator = "";
    for (name, value, change) in kept.chain(added.map(|(name, value)| (name, "", Some(value)))) {
        if change.is_some_and(|change| change.get() == "null") {
            continue;
        }
        out.extend([separator, &serde_json::to_string(name)?, ":"]);
        separator = ",";
        match change {
            Some(change) => merge(value, change.get(), out)?,
            None => out.push_str(value),
        }
    }
    out.push('}');
    Ok(())
}
