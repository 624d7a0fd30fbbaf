//! duetime for JavaScript. A query comes in as JSON, and a failure is thrown as JSON.
//!
//! The typed API is in `../src`.

use std::cell::RefCell;
use std::sync::LazyLock;

use duetime::api::{self, Dates, Failure, Kept, PreparedQuery, Query, Session, Unit};
use duetime::{Instant, Value, Zone};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Date)]
    fn now() -> f64;
}

#[wasm_bindgen(raw_module = "../../../src/functions.js")]
extern "C" {
    #[wasm_bindgen(js_name = callFunction)]
    fn call_function(name: &str, arguments: &[u8]) -> Vec<u8>;
}

/// It is quicker and smaller than the default one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

static SESSION: LazyLock<Session> = LazyLock::new(|| {
    let new = if cfg!(feature = "timers") { Session::new } else { Session::without_toml };
    new(Unit::Utf16, || Instant(now() as i64))
});

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static OUTPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    /// The zones that have a number, from 1.
    static ZONES: RefCell<Vec<Zone>> = const { RefCell::new(Vec::new()) };
}

fn with_call<T>(
    json: &str,
    answer: impl FnOnce(&PreparedQuery<'_>) -> Result<T, Failure>,
) -> Result<T, String> {
    let answered = Query::parse(json).and_then(|mut query| {
        let call = |name: &str, arguments: &[u8]| Ok(call_function(name, arguments));
        query.functions.call_packed(Dates::Texts, call);
        answer(&SESSION.prepare(&query)?)
    });
    answered.map_err(|failure| failure.to_json())
}

/// Seeds `random()`, since wasm has no source of its own.
#[wasm_bindgen]
pub fn seed(seed: f64) {
    fastrand::seed(seed.to_bits());
}

#[wasm_bindgen]
pub fn answer(name: &str, query: &str) -> Result<String, String> {
    with_call(query, |call| {
        if cfg!(feature = "timers") {
            call.answer_editor(name)
        } else {
            call.answer_expression(name)
        }
    })
}

/// Makes room for a packed input of this size, keeping what is there, and gives its address.
#[wasm_bindgen]
pub fn reserve(size: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        input.resize(size, 0);
        input.as_mut_ptr()
    })
}

#[wasm_bindgen]
pub struct Rule(api::Rule, Kept);

#[wasm_bindgen]
impl Rule {
    #[wasm_bindgen(constructor)]
    pub fn new(query: &str) -> Result<Self, String> {
        with_call(query, |call| Ok(Self(call.rule()?, Kept::default())))
    }

    pub fn info(&self) -> Result<String, String> {
        api::to_json(&self.0.info()).map_err(|failure| failure.to_json())
    }

    /// Reads a zone's name from so many bytes of the input, and gives its number. UTC is 0.
    pub fn zone(&self, length: usize) -> Result<usize, String> {
        let read = |input: &Vec<u8>| self.0.unpack_zone(input.get(..length).unwrap_or_default());
        let zone = INPUT.with_borrow(read).map_err(|failure| failure.to_json())?;
        Ok(ZONES.with_borrow_mut(|zones| {
            let known = [Zone::UTC].iter().chain(&*zones).position(|&known| known == zone);
            known.unwrap_or_else(|| {
                zones.push(zone);
                zones.len()
            })
        }))
    }

    /// Reads so many bytes of the input. Gives 0 for false, 1 for true, and else the address of the
    /// packed outcome.
    pub fn evaluate(&self, zone: usize, length: usize) -> usize {
        let zone = ZONES.with_borrow(|zones| zones.get(zone.checked_sub(1)?).copied());
        // A host's function may evaluate too, and then reserves an input of its own.
        let input = INPUT.take();
        let bytes = input.get(..length).unwrap_or_default();
        let answer = self.0.eval_kept(&self.1, zone.unwrap_or_default(), bytes, |value| {
            value.as_bool().map_or_else(|| output(Ok(value)), usize::from)
        });
        INPUT.set(input);
        answer.unwrap_or_else(|failure| output(Err(&failure)))
    }
}

fn output(outcome: Result<&Value, &Failure>) -> usize {
    OUTPUT.with_borrow_mut(|output| {
        output.clear();
        api::pack(outcome, Dates::Texts, output);
        output.as_ptr().expose_provenance()
    })
}

#[cfg(feature = "timers")]
#[wasm_bindgen]
pub struct Handle(api::Handle);

#[cfg(feature = "timers")]
#[wasm_bindgen]
impl Handle {
    #[wasm_bindgen(constructor)]
    pub fn new(kind: &str, query: &str) -> Result<Self, String> {
        with_call(query, |call| call.open(kind).map(Self))
    }

    pub fn answer(&self, name: &str, query: &str) -> Result<String, String> {
        with_call(query, |call| self.0.answer(name, call))
    }
}
