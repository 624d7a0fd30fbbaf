//! A connection's options, read as libpq reads them: from a URL or `key=value` pairs, then from a
//! service file, then from the `PG…` variables. No error repeats a value.

use std::collections::BTreeMap;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use crate::base::diagnostic::{nearest, quoted};
use crate::store::error::Error;

/// What is done with an option.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// The client library reads it.
    Client,
    /// It is read here, or makes no difference.
    Own,
    /// Only these values can be honoured. To ignore another would check less than psql does.
    Only(&'static [&'static str]),
}

const SSL_MODES: &[&str] = &["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

/// Each option of libpq, and its variable.
const KNOWN: &[(&str, &str, Use)] = &[
    ("host", "PGHOST", Use::Own),
    ("hostaddr", "PGHOSTADDR", Use::Own),
    ("port", "PGPORT", Use::Own),
    ("dbname", "PGDATABASE", Use::Client),
    ("user", "PGUSER", Use::Client),
    ("password", "PGPASSWORD", Use::Client),
    ("passfile", "PGPASSFILE", Use::Own),
    ("service", "PGSERVICE", Use::Own),
    ("options", "PGOPTIONS", Use::Own),
    ("application_name", "PGAPPNAME", Use::Client),
    ("fallback_application_name", "", Use::Own),
    ("client_encoding", "PGCLIENTENCODING", Use::Own),
    ("connect_timeout", "PGCONNECT_TIMEOUT", Use::Client),
    ("tcp_user_timeout", "", Use::Client),
    ("keepalives", "", Use::Client),
    ("keepalives_idle", "", Use::Client),
    ("keepalives_interval", "", Use::Client),
    ("keepalives_count", "", Use::Own),
    ("keepalives_retries", "", Use::Client),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS", Use::Only(&["disable", "random"])),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", Use::Only(&["any", "read-write", "primary"])),
    ("channel_binding", "PGCHANNELBINDING", Use::Client),
    ("sslmode", "PGSSLMODE", Use::Only(SSL_MODES)),
    ("sslnegotiation", "PGSSLNEGOTIATION", Use::Client),
    ("sslrootcert", "PGSSLROOTCERT", Use::Own),
    ("sslcert", "PGSSLCERT", Use::Own),
    ("sslkey", "PGSSLKEY", Use::Own),
    ("sslcompression", "PGSSLCOMPRESSION", Use::Own),
    ("sslsni", "PGSSLSNI", Use::Only(&["1"])),
    ("sslcertmode", "PGSSLCERTMODE", Use::Only(&["allow"])),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", Use::Only(&["TLSv1", "TLSv1.2"])),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", Use::Only(&["TLSv1.3"])),
    ("gssencmode", "PGGSSENCMODE", Use::Only(&["disable", "prefer"])),
    ("requiressl", "PGREQUIRESSL", Use::Only(&["0"])),
    ("sslpassword", "", Use::Only(&[])),
    ("sslcrl", "PGSSLCRL", Use::Only(&[])),
    ("sslcrldir", "PGSSLCRLDIR", Use::Only(&[])),
    ("requirepeer", "PGREQUIREPEER", Use::Only(&[])),
    ("require_auth", "PGREQUIREAUTH", Use::Only(&[])),
];

/// Looks up an environment variable.
pub(super) type Getenv<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Default)]
pub(super) struct Conninfo {
    values: BTreeMap<&'static str, String>,
    home: Option<PathBuf>,
}

impl Conninfo {
    pub fn read(text: &str, environment: Getenv<'_>) -> Result<Self, Error> {
        let home = environment(if cfg!(windows) { "APPDATA" } else { "HOME" }).map(PathBuf::from);
        let mut options = Self { home, ..Self::default() };
        let text = text.trim();
        let url = ["postgres://", "postgresql://"].iter().find_map(|it| text.strip_prefix(it));
        options.add(url.map_or_else(|| pairs(text), url_pairs)?)?;
        let service = options.get("service").map(str::to_owned);
        if let Some(service) = service.or(environment("PGSERVICE").filter(|it| !it.is_empty())) {
            let file = environment("PGSERVICEFILE").map(PathBuf::from);
            let file = file.or(options.at_home(".pg_service.conf"));
            options.add(service_pairs(&service, file)?)?;
        }
        for &(name, variable, usage) in KNOWN.iter().filter(|known| !known.1.is_empty()) {
            if let Some(value) = environment(variable).filter(|_| options.get(name).is_none()) {
                check(variable, &value, usage)?;
                options.values.insert(name, value);
            }
        }
        Ok(options)
    }

    /// Of two values for one option the later counts, but neither replaces one that is set.
    fn add(&mut self, pairs: Vec<(String, String)>) -> Result<(), Error> {
        let mut values = BTreeMap::new();
        for (key, value) in pairs {
            let Some(&(name, _, usage)) = KNOWN.iter().find(|known| known.0 == key) else {
                return Err(unknown(&key, values.contains_key("password")));
            };
            check(name, &value, usage)?;
            values.insert(name, value);
        }
        values.append(&mut self.values);
        self.values = values;
        Ok(())
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The file that an option names, or else the usual one in the user's home, if it exists.
    pub fn file(&self, name: &str, usual: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from).or_else(|| self.at_home(usual))
    }

    fn at_home(&self, path: &str) -> Option<PathBuf> {
        let path = match path {
            _ if !cfg!(windows) => path,
            ".pgpass" => "postgresql/pgpass.conf",
            ".pg_service.conf" => "postgresql/.pg_service.conf",
            _ => path.trim_start_matches('.'),
        };
        Some(self.home.as_ref()?.join(path)).filter(|path| path.exists())
    }

    /// The options that the client library reads, in its syntax.
    pub fn for_client(&self) -> String {
        let pair = |&(name, _, usage): &(&str, &str, Use)| {
            let value = self.get(name).filter(|_| usage == Use::Client)?;
            Some(format!("{name}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'")))
        };
        KNOWN.iter().filter_map(pair).collect()
    }

    /// The settings that `options` makes with `-c name=value` or `--name=value`.
    pub fn settings(&self) -> Vec<(String, String)> {
        let mut words = split(self.get("options").unwrap_or_default(), ' ').into_iter();
        let mut settings = Vec::new();
        while let Some(word) = words.next() {
            let word = if word == "-c" { word + &words.next().unwrap_or_default() } else { word };
            let setting = word.strip_prefix("-c").or(word.strip_prefix("--"));
            let setting = setting.and_then(|it| it.split_once('='));
            settings.extend(setting.map(|(name, value)| (name.replace('-', "_"), value.into())));
        }
        settings
    }

    /// The password of the first line in the password file that has this host, port, database and
    /// user. As in libpq, a file that others can read is passed over.
    pub fn password_on_file(&self, wanted: [&str; 4]) -> Option<String> {
        let file = self.file("passfile", ".pgpass")?;
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&file.metadata().ok()?) & 0o77 != 0 {
            tracing::warn!(file = %file.display(), "others can read the password file, so it is not used");
            return None;
        }
        std::fs::read_to_string(file).ok()?.lines().find_map(|line| {
            let fields = split(line, ':');
            let fits = fields.iter().zip(wanted).all(|(field, it)| field == "*" || field == it);
            fields.into_iter().nth(4).filter(|_| fits)
        })
    }
}

/// What the client library is told of an address, with no environment. For the fuzzer.
pub fn client_options(address: &str) -> Result<String, Error> {
    let options = Conninfo::read(address, &|_| None)?;
    options.settings();
    Ok(options.for_client())
}

pub(super) fn invalid(cause: &str) -> Error {
    Error::Invalid(format!("the PostgreSQL address {cause}"))
}

fn check(name: &str, value: &str, usage: Use) -> Result<(), Error> {
    match usage {
        _ if value.is_empty() => Ok(()),
        Use::Only([]) => Err(invalid(&format!("has `{name}`, which is not supported"))),
        Use::Only(values) if !values.contains(&value) => Err(invalid(&format!(
            "has an unsupported `{name}`; use one of `{}`",
            values.join("`, `")
        ))),
        _ => Ok(()),
    }
}

fn unknown(key: &str, follows_password: bool) -> Error {
    // It may be the tail of a password that was not escaped.
    if follows_password && !key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
        return invalid("has an unknown option after `password`");
    }
    let hint = nearest(key, KNOWN.iter().map(|known| known.0));
    let hint = hint.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
    invalid(&format!("has the unknown option {}{hint}", quoted(key)))
}

/// Reads `user:password@host:port,host:port/dbname?key=value&key=value`.
fn url_pairs(url: &str) -> Result<Vec<(String, String)>, Error> {
    let (place, query) = url.split_once('?').unwrap_or((url, ""));
    let (login, place) = place.rsplit_once('@').unwrap_or(("", place));
    let (hosts, dbname) = place.split_once('/').unwrap_or((place, ""));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (hosts, ports): (Vec<&str>, Vec<&str>) = (hosts.split(','))
        .map(|host| host.rsplit_once(':').filter(|_| !host.ends_with(']')).unwrap_or((host, "")))
        .map(|(host, port)| (host.trim_matches(['[', ']']), port))
        .unzip();
    // Split at the wrong place, a part of the password would pass for a host or an option.
    let is_cut = |pair: &str| pair.split('=').next().is_some_and(|key| key.contains('@'));
    let is_cut = query.split('&').any(is_cut) || (query.contains('@') && !place.contains('/'));
    if login.contains(['@', '/']) || (is_cut && url.contains(':')) {
        return Err(invalid("is ambiguous; in a value, write `@`, `/`, `?` as %40, %2F, %3F"));
    }
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let ports = if ports.trim_matches(',').is_empty() { "" } else { &ports };
    let mut pairs = vec![("user", user), ("host", &hosts), ("port", ports), ("dbname", dbname)];
    pairs.push(("password", password));
    pairs.retain(|(_, value)| !value.is_empty());
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let pair = pair.split_once('=').ok_or_else(|| invalid("has an option without `=`"))?;
        pairs.push(if pair == ("ssl", "true") { ("sslmode", "require") } else { pair });
    }
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Ok(pairs.into_iter().map(|(key, value)| (decode(key), decode(value))).collect())
}

/// Reads `key=value key = 'a value'`.
fn pairs(mut text: &str) -> Result<Vec<(String, String)>, Error> {
    let mut pairs = Vec::new();
    while !text.is_empty() {
        let is_word = |key: &str| key.trim().chars().all(|it| it.is_alphanumeric() || it == '_');
        let (key, rest) =
            text.split_once('=').filter(|(key, _)| is_word(key)).ok_or_else(|| {
                invalid("must be a `postgres://` URL, or pairs such as `host=db password='a b'`")
            })?;
        let mut chars = rest.trim_start().chars();
        let is_quoted = chars.as_str().starts_with('\'') && chars.next().is_some();
        let mut value = String::new();
        loop {
            match chars.next() {
                Some('\\') => value.extend(chars.next()),
                Some('\'') if is_quoted => break,
                Some(char) if is_quoted || !char.is_whitespace() => value.push(char),
                None if is_quoted => return Err(invalid("has a `'` that is not closed")),
                _ => break,
            }
        }
        // In another driver's syntax, the password would become a part of the host's name.
        if key.trim() != "password" && value.contains(';') && value.contains('=') {
            return Err(invalid("has a `;`; write it as `host=db user=me dbname=timers`"));
        }
        pairs.push((key.trim().to_owned(), value));
        text = chars.as_str().trim_start();
    }
    Ok(pairs)
}

/// Reads the `key=value` lines under `[service]`.
fn service_pairs(service: &str, file: Option<PathBuf>) -> Result<Vec<(String, String)>, Error> {
    let text = file.and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
    let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.find(|line| *line == format!("[{service}]")).ok_or_else(|| {
        invalid("has a `service` that is not in `PGSERVICEFILE` or ~/.pg_service.conf")
    })?;
    let pairs = lines.take_while(|line| !line.starts_with('[')).filter_map(|it| it.split_once('='));
    Ok(pairs.map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned())).collect())
}

/// Splits at each `separator` that has no backslash before it.
fn split(text: &str, separator: char) -> Vec<String> {
    let (mut parts, mut part, mut chars) = (Vec::new(), String::new(), text.chars());
    while let Some(char) = chars.next() {
        match char {
            '\\' => part.extend(chars.next()),
            _ if char == separator => parts.push(std::mem::take(&mut part)),
            _ => part.push(char),
        }
    }
    parts.push(part);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let environment = |name: &str| (name == "PGDATABASE").then(|| "fallback".to_owned());
        match Conninfo::read(text, &environment) {
            Ok(it) => it.values.iter().map(|(name, value)| format!("{name}={value}|")).collect(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn both_forms_read_as_in_libpq() {
        for (text, want) in [
            ("postgres://", "dbname=fallback|"),
            ("postgresql://a:p%40ss@[::1]/d", "dbname=d|host=::1|password=p@ss|user=a|"),
            ("postgres://a,[::1]:2/d?ssl=true", "dbname=d|host=a,::1|port=,2|sslmode=require|"),
            ("postgres://a/d?host=%2Ftmp&user=me@corp", "dbname=d|host=/tmp|user=me@corp|"),
            (r"host = a password='b \'c;=' dbname=d\ e", "dbname=d e|host=a|password=b 'c;=|"),
            ("host=a host=b", "dbname=fallback|host=b|"),
        ] {
            assert_eq!(read(text), want);
        }
    }

    #[test]
    fn an_error_names_the_option_and_never_the_password() {
        for (text, want) in [
            ("postgres://me:hunter2@a/d?sslmod=x", "`sslmod`; did you mean `sslmode`?"),
            ("postgres://me:hunter2@a/d?sslcrl=x", "`sslcrl`, which is not supported"),
            ("password=hunter2 gssencmode=require", "unsupported `gssencmode`"),
            ("postgres://a/d?password=x&hunter2=y", "unknown option after `password`"),
            ("postgres://me:x@hunter2@a/d", "ambiguous"),
            ("postgres://me:x/hunter2@a/d", "ambiguous"),
            ("postgres://me:1?hunter2=x@a/d", "ambiguous"),
            ("host=a;Password=hunter2", "has a `;`"),
            ("password=x hunter2 host=a", "pairs such as"),
            ("password='hunter2", "not closed"),
        ] {
            assert!(read(text).contains(want) && !read(text).contains("hunter2"), "{}", read(text));
        }
    }
}
