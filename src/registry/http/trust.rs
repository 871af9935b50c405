//! Whom to trust, and the client certificate.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, InconsistentKeys, RootCertStore, SignatureScheme};

use crate::base::error::{Error, Result};

#[derive(Debug)]
pub(super) struct Certificates {
    /// `None` for the system's.
    trusted: Option<Vec<CertificateDer<'static>>>,
    client: Option<Arc<CertifiedKey>>,
}

impl Certificates {
    /// The key may be in the client certificate's file.
    pub(super) fn read(ca: Option<&Path>, client: Option<&Path>, key: Option<&Path>) -> Result<Self> {
        Ok(Self {
            trusted: ca.map(certificates).transpose()?,
            client: client.map(|chain| identity(chain, key.unwrap_or(chain))).transpose()?,
        })
    }

    pub(super) fn client_config(&self) -> Result<ClientConfig, rustls::Error> {
        let provider = Arc::new(default_provider());
        let verifier: Arc<dyn ServerCertVerifier> = match &self.trusted {
            Some(trusted) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(trusted.iter().cloned());
                let chains = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), Arc::clone(&provider))
                    .build()
                    .map_err(|error| rustls::Error::General(error.to_string()))?;
                Arc::new(GivenTrust { chains, trusted: trusted.clone() })
            }
            None => Arc::new(rustls_platform_verifier::Verifier::new(Arc::clone(&provider))?),
        };
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(verifier);
        Ok(match &self.client {
            Some(client) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(Arc::clone(client)))),
            None => builder.with_no_client_auth(),
        })
    }
}

/// Trusts what the given certificates have signed, and a server that shows one of them itself.
#[derive(Debug)]
struct GivenTrust {
    chains: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for GivenTrust {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.chains.verify_server_cert(shown, intermediates, name, ocsp_response, now) {
            // `openssl req -x509` marks its certificate as a CA, which webpki refuses for a server. It has checked
            // the dates by then, and reports those with errors of their own.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if self.trusted.iter().any(|trusted| trusted.as_ref() == shown.as_ref()) =>
            {
                verify_server_name(&ParsedCertificate::try_from(shown)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            outcome => outcome,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

/// The way out of a failed handshake. `has_ca` says whether `--registry-ca` was given.
pub(super) fn help(error: &rustls::Error, has_ca: bool) -> &'static str {
    let rustls::Error::InvalidCertificate(problem) = error else {
        return "check that the address takes HTTPS, and give any client certificate with `--registry-cert`";
    };
    match problem {
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            "the server's certificate must name the host as a subjectAltName; a common name (CN) is not enough"
        }
        CertificateError::Expired
        | CertificateError::ExpiredContext { .. }
        | CertificateError::NotValidYet
        | CertificateError::NotValidYetContext { .. } => "check the dates of the server's certificate, and this clock",
        _ if has_ca => {
            "the server needs an X.509 version 3 certificate with a subjectAltName, \
             which is in the given CA file or is signed by one that is"
        }
        _ => "give a private CA, or the server's self-signed certificate, with `--registry-ca`",
    }
}

fn identity(chain_path: &Path, key_path: &Path) -> Result<Arc<CertifiedKey>> {
    let chain = certificates(chain_path)?;
    let Ok(key) = PrivateKeyDer::from_pem_slice(&read(key_path)?) else {
        return Err(Error::registry(format!("{} holds no unencrypted private key in PEM form", key_path.display()))
            .help("name the key with `--registry-key`; `openssl pkey` decrypts one"));
    };
    let unusable = |error: rustls::Error| {
        Error::registry(format!("cannot use {} with the key {}: {error}", chain_path.display(), key_path.display()))
    };
    let identity = CertifiedKey::new(chain, default_provider().key_provider.load_private_key(key).map_err(unusable)?);
    match identity.keys_match() {
        Err(error @ rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch)) => Err(unusable(error)),
        // rustls cannot read a version 1 certificate, but only the server has to.
        _ => Ok(Arc::new(identity)),
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_slice_iter(&read(path)?).collect::<Result<Vec<_>, _>>() {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(Error::registry(format!("{} holds no certificate in PEM form", path.display()))),
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| {
        let name = path.display().to_string();
        let name = if name.contains("-----BEGIN") {
            "PEM text given in place of a file name"
        } else {
            &name
        };
        Error::io(format!("cannot read {name}: {error}"))
    })
}
