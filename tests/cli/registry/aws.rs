//! Who signs for Glue. One loopback server stands in for both Glue and STS, and every key is a dummy.

use super::glue::{first_version, operation};
use super::server::{Answer, Request, Server};
use super::*;

const ROLE: &str = "role_arn = arn:aws:iam::111111111111:role";

fn static_keys(id: &str) -> String {
    format!("aws_access_key_id = {id}\naws_secret_access_key = dummy-secret\n")
}

fn parameter(request: &Request, name: &str) -> String {
    let mut form = url::form_urlencoded::parse(request.body.as_bytes());
    form.find(|(key, _)| key == name)
        .map(|(_, value)| value.into_owned())
        .unwrap_or_default()
}

/// The id of the key that signed, or else the web identity token.
fn caller(request: &Request) -> String {
    match request.header("authorization").split_once("Credential=") {
        Some((_, credential)) => credential.split('/').next().unwrap().to_owned(),
        None => parameter(request, "WebIdentityToken"),
    }
}

/// STS grants the role `NAME` to `CALLER` as the key `CALLER+NAME`, but for the role `forbidden`.
fn aws() -> Server {
    let glue = first_version("BACKWARD");
    Server::start(move |request| {
        if !operation(request).is_empty() {
            return glue(request);
        }
        match parameter(request, "RoleArn").rsplit('/').next().unwrap() {
            "forbidden" => Answer::new(403, "<Error><Code>AccessDenied</Code><Message>Not trusted</Message></Error>"),
            role => Answer::new(
                200,
                format!(
                    "<Credentials><AccessKeyId>{}+{role}</AccessKeyId><SecretAccessKey>dummy</SecretAccessKey>\
                     <SessionToken>dummy-session</SessionToken></Credentials>",
                    caller(request)
                ),
            ),
        }
    })
}

fn run(server: &Server, config: &str, credentials: &str, variables: &[(&str, &str)]) -> Run {
    let scratch = folder(&[
        ("orders.avsc", &order(&[ID])),
        (".home/.aws/config", config),
        (".home/.aws/credentials", credentials),
        ("token", "web-token\n"),
    ]);
    let fixed = [
        ("AWS_ENDPOINT_URL", server.url.as_str()),
        ("AWS_CONFIG_FILE", ".home/.aws/config"),
        ("AWS_SHARED_CREDENTIALS_FILE", ".home/.aws/credentials"),
    ];
    check_with(&scratch, "glue://eu-west-1/shop", &[], &[&fixed, variables].concat())
}

/// The key that Glue sees.
fn signer(config: &str, credentials: &str, variables: &[(&str, &str)]) -> String {
    let server = aws();
    assert_passed(&run(&server, config, credentials, variables));
    caller(&server.requests().pop().unwrap())
}

#[test]
fn keys_are_looked_for_in_the_order_of_awss_tools() {
    let default = format!("[default]\n{}", static_keys("base"));
    let role = format!("[default]\n{ROLE}/ci\nsource_profile = default\n");
    let web = [("AWS_WEB_IDENTITY_TOKEN_FILE", "token"), ("AWS_ROLE_ARN", "arn:aws:iam::111111111111:role/pod")];
    let environment = [("AWS_ACCESS_KEY_ID", "environment"), ("AWS_SECRET_ACCESS_KEY", "dummy-secret")];

    assert_eq!(signer(&role, &default, &[web, environment].concat()), "environment");
    assert_eq!(signer(&role, &default, &web), "base+ci");
    assert_eq!(signer("", &default, &web), "web-token+pod");
    assert_eq!(signer(&format!("[default]\n{}", static_keys("config")), &default, &[]), "base");
    assert_eq!(
        signer(&format!("[profile ci]\n{}", static_keys("config")), &default, &[("AWS_DEFAULT_PROFILE", "ci")]),
        "config"
    );
}

#[test]
fn roles_are_chained() {
    let config = format!(
        "[default]\n{ROLE}/deploy\nsource_profile = pod\nexternal_id = x&y\n\
         [profile pod]\n{ROLE}/pod\nweb_identity_token_file = token\n"
    );
    let server = aws();
    assert_passed(&run(&server, &config, "", &[]));
    let requests = server.requests();
    assert_eq!(parameter(&requests[1], "ExternalId"), "x&y");
    assert!(requests[1].header("authorization").contains("/eu-west-1/sts/aws4_request"));
    assert_eq!(
        [&caller(&requests[2]), requests[2].header("x-amz-security-token")],
        ["web-token+pod+deploy", "dummy-session"]
    );
}

#[cfg(unix)]
#[test]
fn a_credential_process_comes_before_the_config_files_keys() {
    let printed = r#"{"Version": 1, "AccessKeyId": "process", "SecretAccessKey": "dummy-secret"}"#;
    let config = format!("[default]\ncredential_process = echo '{printed}'\n{}", static_keys("config"));
    assert_eq!(signer(&config, "", &[]), "process");
}

#[test]
fn a_login_that_cannot_be_followed_stops_the_run_and_never_falls_back() {
    type Variables = &'static [(&'static str, &'static str)];
    let cases: [(String, Variables, &str); 8] = [
        ("sso_session = corp\nsso_account_id = 1".to_owned(), &[], "signs in with SSO"),
        (format!("{ROLE}/ci\nsource_profile = default\nmfa_serial = 1"), &[], "needs an MFA code"),
        (format!("{ROLE}/ci\ncredential_source = Ec2InstanceMetadata"), &[], "from a metadata service"),
        (format!("{ROLE}/forbidden\nsource_profile = default"), &[], "AccessDenied: Not trusted"),
        (format!("{ROLE}/ci\nsource_profile = gone"), &[], "there is no profile `gone`"),
        (String::new(), &[("AWS_WEB_IDENTITY_TOKEN_FILE", "token")], "and no role"),
        (String::new(), &[("AWS_ACCESS_KEY_ID", "lonely")], "and no secret key"),
        (String::new(), &[("AWS_PROFILE", "default"), ("AWS_DEFAULT_PROFILE", "ci")], "name different profiles"),
    ];
    for (settings, variables, cause) in cases {
        let server = aws();
        let run = run(
            &server,
            &format!("[default]\n{settings}\n"),
            &format!("[default]\n{}", static_keys("base")),
            variables,
        );
        assert_could_not_check(&run, &[cause]);
        assert!(server.requests().iter().all(|request| operation(request).is_empty()), "{cause}");
    }
}

#[test]
fn a_containers_metadata_service_is_not_asked() {
    let server = aws();
    let run = run(&server, "", "", &[("AWS_CONTAINER_CREDENTIALS_FULL_URI", &server.url)]);
    assert_could_not_check(&run, &["come from a metadata service"]);
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_profile_can_name_the_endpoint() {
    // Should the setting be missed, the request for AWS's own host ends at this proxy.
    let (server, trap) = (aws(), Server::start(|_| Answer::new(403, "")));
    let url = &server.url;
    for settings in
        [format!("endpoint_url = {url}"), format!("services = local\n[services local]\nglue =\n  endpoint_url = {url}")]
    {
        let config = format!("[default]\n{}{settings}\n", static_keys("base"));
        assert_passed(&run(&server, &config, "", &[("AWS_ENDPOINT_URL", ""), ("HTTPS_PROXY", &trap.url)]));
    }
}
