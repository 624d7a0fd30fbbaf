//! duetime for JavaScript. A query comes in as JSON, and a failure is thrown as JSON.
//!
//! The typed API is in `../src`.

use std::cell::RefCell;
use std::sync::LazyLock;

use duetime::Instant;
use duetime::api::{self, Dates, Failure, PreparedQuery, Query, Session, Unit};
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

static SESSION: LazyLock<Session> =
    LazyLock::new(|| Session::new(Unit::Utf16, || Instant(now() as i64)));

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static OUTPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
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
        if cfg!(feature = "timers") { call.answer(name) } else { call.answer_expression(name) }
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
pub struct Rule(api::Rule);

#[wasm_bindgen]
impl Rule {
    #[wasm_bindgen(constructor)]
    pub fn new(query: &str) -> Result<Self, String> {
        with_call(query, |call| call.rule().map(Self))
    }

    pub fn info(&self) -> Result<String, String> {
        api::to_json(&self.0.info()).map_err(|failure| failure.to_json())
    }

    /// Reads so many bytes of the input, and gives the address of the packed outcome.
    pub fn evaluate(&self, length: usize) -> *const u8 {
        // A host's function may evaluate too, and then reserves an input of its own.
        let input = INPUT.take();
        let outcome = self.0.eval_packed(input.get(..length).unwrap_or_default());
        INPUT.set(input);
        OUTPUT.with_borrow_mut(|output| {
            output.clear();
            api::pack(outcome.as_ref(), Dates::Texts, output);
            output.as_ptr()
        })
    }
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
