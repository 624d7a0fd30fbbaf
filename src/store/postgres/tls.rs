//! Checking a PostgreSQL server's certificate as far as `sslmode` asks.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, OtherError, RootCertStore,
    SignatureScheme,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::options::{Conninfo, invalid};
use crate::base::diagnostic::quoted;
use crate::store::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Check {
    Nothing,
    Issuer,
    IssuerAndName,
}

/// Whether to encrypt, and a connector that checks what the options ask for.
pub(super) fn connector(options: &Conninfo) -> Result<(SslMode, MakeRustlsConnect), Error> {
    let roots = options.file("sslrootcert", ".postgresql/root.crt");
    let is_system = options.get("sslrootcert") == Some("system");
    let unasked = if roots.is_some() { Check::Issuer } else { Check::Nothing };
    let (mode, check) = match options.get("sslmode") {
        Some("verify-full") => (SslMode::Require, Check::IssuerAndName),
        None if is_system => (SslMode::Require, Check::IssuerAndName),
        // Anyone can get a certificate from the system's issuers, so only its name proves a thing.
        _ if is_system => {
            return Err(invalid("needs `sslmode=verify-full` with `sslrootcert=system`"));
        }
        Some("disable") => (SslMode::Disable, Check::Nothing),
        Some("require") => (SslMode::Require, unasked),
        Some("verify-ca") => (SslMode::Require, Check::Issuer),
        _ => (SslMode::Prefer, unasked),
    };
    if check != Check::Nothing && options.file("sslcrl", ".postgresql/root.crl").is_some() {
        return Err(invalid("would use ~/.postgresql/root.crl, but `sslcrl` is not supported"));
    }
    let trusted = match roots.filter(|_| !is_system) {
        _ if check == Check::Nothing => Vec::new(),
        None => rustls_native_certs::load_native_certs().certs,
        Some(path) => read_pem("sslrootcert", &path)?,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(trusted.iter().cloned());
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
    let provider = crypto::ring::default_provider();
    let verifier =
        Verifier { check, trusted, roots, algorithms: provider.signature_verification_algorithms };
    let config = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .map_err(|cause| Error::Invalid(cause.to_string()))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let own = options.file("sslcert", ".postgresql/postgresql.crt");
    let mut config = match own.filter(|_| mode != SslMode::Disable) {
        None => config.with_no_client_auth(),
        Some(certificate) => {
            let key = options.file("sslkey", ".postgresql/postgresql.key");
            let key = key.ok_or_else(|| invalid("has an `sslcert`, but no `sslkey`"))?;
            let key = read_pem("sslkey", &key)?.swap_remove(0);
            let config = config.with_client_auth_cert(read_pem("sslcert", &certificate)?, key);
            config.map_err(|cause| Error::Invalid(format!("`sslcert` and `sslkey`: {cause}")))?
        }
    };
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok((mode, MakeRustlsConnect::new(config)))
}

/// The certificates or keys in a file, of which there is at least one.
fn read_pem<T: PemObject>(option: &str, path: &Path) -> Result<Vec<T>, Error> {
    let error = |cause: &str| {
        Error::Invalid(format!("`{option}` {}: {cause}", quoted(&path.to_string_lossy())))
    };
    let pem = std::fs::read(path).map_err(|cause| error(&cause.to_string()))?;
    let found: Result<Vec<T>, _> = T::pem_slice_iter(&pem).collect();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| error("it holds none in PEM form, or only an encrypted one"))
}

#[derive(Debug)]
struct Verifier {
    check: Check,
    trusted: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.check == Check::Nothing {
            return Ok(ServerCertVerified::assertion());
        }
        let parsed = ParsedCertificate::try_from(own)?;
        let (roots, algorithms) = (&self.roots, self.algorithms.all);
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            roots,
            intermediates,
            now,
            algorithms,
        ) {
            // A self-signed certificate is usually marked as an authority, which rustls minds in a
            // server once it has checked the dates. As in libpq, it passes if it is itself trusted.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if self.trusted.contains(own) => {}
            Err(rustls::Error::InvalidCertificate(
                CertificateError::UnknownIssuer | CertificateError::Other(_),
            )) => {
                let message = "the certificate is not trusted; name its issuer with `sslrootcert`";
                return Err(OtherError(Arc::new(Error::Invalid(message.to_owned()))).into());
            }
            outcome => outcome?,
        }
        if self.check == Check::IssuerAndName {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
