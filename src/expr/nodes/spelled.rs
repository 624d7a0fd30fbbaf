//! Values as text, for `toString` and for `+`.

use super::any::Typed;
use super::error::Stop;
use super::frame::Frame;
use crate::base::decimal::Decimal;
use crate::base::string::Text;

/// A value that has one spelling, whatever the zone.
pub(crate) trait Spelled: Typed {
    fn spell(&self, frame: &Frame<'_>, out: &mut Text) -> Result<(), Stop>;
}

impl Spelled for Text {
    fn spell(&self, frame: &Frame<'_>, out: &mut Text) -> Result<(), Stop> {
        frame.allow_string(out.len() + self.len())?;
        out.push_str(self);
        Ok(())
    }
}

impl Spelled for i64 {
    fn spell(&self, frame: &Frame<'_>, out: &mut Text) -> Result<(), Stop> {
        out.push_str(itoa::Buffer::new().format(*self));
        frame.allow_string(out.len())
    }
}

impl Spelled for Decimal {
    fn spell(&self, frame: &Frame<'_>, out: &mut Text) -> Result<(), Stop> {
        self.write_to(out);
        frame.allow_string(out.len())
    }
}

impl Spelled for bool {
    fn spell(&self, _: &Frame<'_>, out: &mut Text) -> Result<(), Stop> {
        out.push_str(if *self { "true" } else { "false" });
        Ok(())
    }
}
