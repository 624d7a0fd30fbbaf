//! Text that is written in many small pieces.

use smallvec::SmallVec;

use crate::base::string::Text;

/// Gathers bytes on the stack, where a piece costs far less than in a [`Text`].
#[derive(Default)]
pub(super) struct TextBuffer(SmallVec<[u8; 64]>);

impl TextBuffer {
    #[inline]
    pub fn push(&mut self, character: char) {
        self.push_str(character.encode_utf8(&mut [0; 4]));
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        text.bytes().for_each(|byte| self.0.push(byte));
    }

    /// Appends a number, with zeros in front up to `width` digits.
    #[inline]
    pub fn push_padded(&mut self, number: u64, width: usize) {
        if width == 2 && number < 100 {
            return [number / 10, number % 10]
                .into_iter()
                .for_each(|digit| self.0.push(b'0' + digit as u8));
        }
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(number);
        (digits.len()..width).for_each(|_| self.0.push(b'0'));
        self.push_str(digits);
    }

    /// Copies the text to `out`, and gives its length.
    #[inline]
    pub fn append_to(&self, out: &mut Text) -> usize {
        out.push_str(str::from_utf8(&self.0).unwrap_or_default());
        self.0.len()
    }
}
