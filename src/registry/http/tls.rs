//! Whom to trust, and the client certificate.

use std::path::Path;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

use super::Options;
use crate::base::error::{Error, Result};

pub(super) fn config(options: &Options) -> Result<TlsConfig> {
    let roots = match &options.ca {
        Some(path) => RootCerts::new_with_certs(&for_ureq(&certificates(path)?)),
        None => RootCerts::PlatformVerifier,
    };
    let client = options
        .certificate
        .as_deref()
        .map(|chain| identity(chain, options.key.as_deref().unwrap_or(chain)));
    Ok(TlsConfig::builder().root_certs(roots).client_cert(client.transpose()?).build())
}

pub(super) fn is_cause_of(failure: &ureq::Error) -> bool {
    match failure {
        ureq::Error::Io(error) => error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()),
        other => matches!(other, ureq::Error::Tls(_) | ureq::Error::Rustls(_)),
    }
}

fn identity(chain_path: &Path, key_path: &Path) -> Result<ClientCert> {
    let chain = certificates(chain_path)?;
    let pem = read(key_path)?;
    let (Ok(key), Ok(checked_key)) = (PrivateKey::from_pem(&pem), PrivateKeyDer::from_pem_slice(&pem)) else {
        return Err(Error::registry(format!("{} holds no unencrypted private key in PEM form", key_path.display()))
            .help("name the key with `--registry-key`; `openssl pkey` decrypts one"));
    };
    // ureq would panic on a pair that does not fit.
    CertifiedKey::from_der(chain.clone(), checked_key, &rustls::crypto::aws_lc_rs::default_provider()).map_err(
        |error| {
            Error::registry(format!("cannot use {} with the key {}: {error}", chain_path.display(), key_path.display()))
        },
    )?;
    Ok(ClientCert::new_with_certs(&for_ureq(&chain), key))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let found = CertificateDer::pem_slice_iter(&read(path)?).collect::<Result<Vec<_>, _>>();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| Error::registry(format!("{} holds no certificate in PEM form", path.display())))
}

fn for_ureq(certificates: &[CertificateDer<'_>]) -> Vec<Certificate<'static>> {
    certificates.iter().map(|der| Certificate::from_der(der).to_owned()).collect()
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| {
        let name = path.display().to_string();
        let name = if name.contains("-----BEGIN") {
            "PEM text given in place of a file name"
        } else {
            &name
        };
        Error::registry(format!("cannot read {name}: {error}"))
    })
}
