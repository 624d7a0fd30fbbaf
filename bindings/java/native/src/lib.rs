//! The native methods of `duetime.Native`. Texts cross as UTF-8, and outcomes in packed form.
//!
//! JNI finds a method by its symbol and passes addresses as numbers, which is why this is `unsafe`
//! in places. `Native.java` keeps each object reachable during a call, and frees it once.

use std::cell::RefCell;
use std::sync::LazyLock;

use duetime::Value;
use duetime::api::{
    self, Dates, Failure, Handle, PreparedQuery, Query, Rule, Session, Stage, Unit,
};
use jni::errors::{Error, ThrowRuntimeExAndDefault};
use jni::objects::{JByteArray, JByteBuffer, JClass};
use jni::{Env, EnvUnowned, JavaVM, jni_mangle, jni_sig, jni_str};

static SESSION: LazyLock<Session> =
    LazyLock::new(|| Session::new(Unit::Utf16, || chrono::Utc::now().into()));

/// What Java holds by its address.
enum Held {
    Rule(Rule),
    Handle(Handle),
}

/// Runs on the thread of a native method, which is attached and has the jar's class loader.
fn call_function(name: &str, arguments: &[u8]) -> Result<Vec<u8>, String> {
    let call = |env: &mut Env<'_>| {
        let name = env.byte_array_from_slice(name.as_bytes())?;
        let arguments = env.byte_array_from_slice(arguments)?;
        let (class, method) = (jni_str!("duetime/Native"), jni_str!("callFunction"));
        let given = [(&name).into(), (&arguments).into()];
        let result = env.call_static_method(class, method, jni_sig!("([B[B)[B"), &given)?.l()?;
        let result = env.cast_local::<JByteArray<'_>>(result)?;
        env.convert_byte_array(result)
    };
    JavaVM::singleton().and_then(|vm| vm.attach_current_thread(call)).map_err(|it| it.to_string())
}

/// Gives the packed outcome of a query. A panic becomes an exception.
fn with_call<'local>(
    mut env: EnvUnowned<'local>,
    name: &JByteArray<'_>,
    query: &JByteArray<'_>,
    answer: impl FnOnce(&str, &PreparedQuery<'_>) -> Result<Value, Failure>,
) -> JByteArray<'local> {
    let outcome = env.with_env(|env| {
        let (name, query) = (env.convert_byte_array(name)?, env.convert_byte_array(query)?);
        let outcome = Query::parse(&String::from_utf8_lossy(&query)).and_then(|mut query| {
            query.functions.call_packed(Dates::Instants, call_function);
            answer(&String::from_utf8_lossy(&name), &SESSION.prepare(&query)?)
        });
        let mut packed = Vec::new();
        api::pack(outcome.as_ref(), Dates::Instants, &mut packed);
        env.byte_array_from_slice(&packed)
    });
    outcome.resolve::<ThrowRuntimeExAndDefault>()
}

/// Gives the address of a `rule` or of another kind of handle.
#[jni_mangle("duetime.Native")]
pub fn open<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    kind: JByteArray<'local>,
    query: JByteArray<'local>,
) -> JByteArray<'local> {
    with_call(env, &kind, &query, |kind, call| {
        let held =
            if kind == "rule" { Held::Rule(call.rule()?) } else { Held::Handle(call.open(kind)?) };
        Ok(Value::Integer(Box::into_raw(Box::new(held)) as i64))
    })
}

/// Gives the JSON of an answer. `held` is 0 for a call that needs no handle.
#[jni_mangle("duetime.Native")]
pub fn answer<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    held: i64,
    name: JByteArray<'local>,
    query: JByteArray<'local>,
) -> JByteArray<'local> {
    // SAFETY: the address is 0, or came from `open` and has not been freed.
    let held = unsafe { (held as *const Held).as_ref() };
    with_call(env, &name, &query, |name, call| {
        let json = match held {
            None => call.answer(name),
            Some(Held::Rule(rule)) => api::to_json(&rule.info()),
            Some(Held::Handle(handle)) => handle.answer(name, call),
        };
        json.map(Value::from)
    })
}

#[jni_mangle("duetime.Native")]
pub fn free(_: EnvUnowned<'_>, _: JClass<'_>, held: i64) {
    // SAFETY: the address came from `open`, and nothing can reach it any more.
    drop(unsafe { Box::from_raw(held as *mut Held) });
}

#[jni_mangle("duetime.Native")]
pub fn address<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    buffer: JByteBuffer<'local>,
) -> i64 {
    let address = env.with_env(|env| env.get_direct_buffer_address(&buffer).map(|it| it as i64));
    address.resolve::<ThrowRuntimeExAndDefault>()
}

/// Reads a packed input from a direct buffer. The outcome takes its place if it fits, and is
/// otherwise given as an array.
#[jni_mangle("duetime.Native")]
pub fn evaluate<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    held: i64,
    buffer: i64,
    length: i32,
    capacity: i32,
) -> JByteArray<'local> {
    thread_local!(static OUTPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    // SAFETY: the first came from `open` and has not been freed. The second is a direct buffer of
    // that capacity, which nothing else uses during this call.
    let (held, buffer) = unsafe {
        (
            &*(held as *const Held),
            std::slice::from_raw_parts_mut(buffer as *mut u8, capacity as usize),
        )
    };
    let outcome = env.with_env(|env| {
        let outcome = match held {
            Held::Rule(rule) => rule.eval_packed(&buffer[..length as usize]),
            Held::Handle(_) => Err(Failure::new(Stage::Request, "this is no rule")),
        };
        OUTPUT.with_borrow_mut(|output| {
            output.clear();
            api::pack(outcome.as_ref(), Dates::Instants, output);
            let Some(place) = buffer.get_mut(..output.len()) else {
                return env.byte_array_from_slice(&std::mem::take(output));
            };
            place.copy_from_slice(output);
            Ok::<_, Error>(JByteArray::default())
        })
    });
    outcome.resolve::<ThrowRuntimeExAndDefault>()
}
