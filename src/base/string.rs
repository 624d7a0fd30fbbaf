//! The string type of values and names.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::ops::{Deref, DerefMut};

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

/// A string that needs no allocation up to 24 bytes. It dereferences to `str`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Text(CompactString);

impl Text {
    /// A copy of a string.
    #[inline]
    pub fn new(text: impl AsRef<str>) -> Self {
        Self(CompactString::new(text))
    }

    pub(crate) const fn const_new(text: &'static str) -> Self {
        Self(CompactString::const_new(text))
    }

    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self(CompactString::with_capacity(bytes))
    }

    /// The text as a `str`.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Appends a string.
    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.0.push_str(text);
    }

    /// Becomes a copy of a string, in the same allocation if both need one.
    #[inline]
    pub(crate) fn assign(&mut self, text: &str) {
        if self.is_heap_allocated() && text.len() > size_of::<Self>() {
            self.0.clear();
            self.0.push_str(text);
        } else {
            *self = Self::new(text);
        }
    }

    /// Appends a character.
    pub fn push(&mut self, character: char) {
        self.0.push(character);
    }

    #[inline]
    pub(crate) fn is_heap_allocated(&self) -> bool {
        self.0.is_heap_allocated()
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl DerefMut for Text {
    fn deref_mut(&mut self) -> &mut str {
        &mut self.0
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

macro_rules! interchangeable_with {
    ($($string:ty),*) => {$(
        impl From<$string> for Text {
            #[inline]
            fn from(text: $string) -> Self {
                Self(text.into())
            }
        }

        impl PartialEq<$string> for Text {
            fn eq(&self, other: &$string) -> bool {
                self[..] == other[..]
            }
        }
    )*};
}

interchangeable_with!(&str, String, &String, Cow<'_, str>);

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&Text> for String {
    fn eq(&self, other: &&Text) -> bool {
        self == other.as_str()
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.0.into()
    }
}

impl<'a> FromIterator<&'a str> for Text {
    fn from_iter<I: IntoIterator<Item = &'a str>>(parts: I) -> Self {
        Self(parts.into_iter().collect())
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write_str(text)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), out)
    }
}
