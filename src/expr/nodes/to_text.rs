//! Values as text, for `toString` and for `+`.

use super::any::Typed;
use super::error::Stop;
use super::frame::Frame;
use crate::base::decimal::Decimal;
use crate::base::string::Text;

/// A value that has one text, whatever the zone.
pub(crate) trait ToText: Typed {
    fn append_to(&self, frame: &Frame<'_>, out: &mut Text) -> Result<(), Stop>;
}

impl ToText for Text {
    fn append_to(&self, frame: &Frame<'_>, out: &mut Text) -> Result<(), Stop> {
        frame.allow_string(out.len() + self.len())?;
        out.push_str(self);
        Ok(())
    }
}

impl ToText for i64 {
    fn append_to(&self, frame: &Frame<'_>, out: &mut Text) -> Result<(), Stop> {
        out.push_str(itoa::Buffer::new().format(*self));
        frame.allow_string(out.len())
    }
}

impl ToText for Decimal {
    fn append_to(&self, frame: &Frame<'_>, out: &mut Text) -> Result<(), Stop> {
        self.write_to(out);
        frame.allow_string(out.len())
    }
}

impl ToText for bool {
    fn append_to(&self, _: &Frame<'_>, out: &mut Text) -> Result<(), Stop> {
        out.push_str(if *self { "true" } else { "false" });
        Ok(())
    }
}
