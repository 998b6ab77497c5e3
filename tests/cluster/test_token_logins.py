"""Where tokens and keys come from and go to, with a Kafka port that takes whatever it is given.

interop/test_client_files.py has the logins that Apache Kafka itself can judge.
"""

import contextlib
import datetime
import json
import types
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import harness.librdkafka  # noqa: F401 (it puts the test clients on the path)
import pytest
from harness import BrokerProcess, Ports, regent
from harness.security import write_properties
from harness.tokens import (
    CLIENT_ID,
    CLIENT_SECRET,
    COMMAND_KEY,
    URL_KEY,
    RecordingServer,
    TokenEndpoint,
    TokenPort,
    bearer_fields,
    from_base64url,
    module_line,
    oauth_login,
)

CREDENTIALS = {"clientId": CLIENT_ID, "clientSecret": CLIENT_SECRET}
TOKEN = "token-s3cret"
IAM = "software.amazon.msk.auth.iam"
AWS_KEYS = ("AKIDMADEUP", "made/up+s3cret", "session/s3cret+==")
AWS_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with contextlib.closing(Ports()) as ports:
        process = BrokerProcess(tmp_path_factory.mktemp("broker"), ports.take(2))
        with contextlib.closing(process):
            yield process.start()


@pytest.fixture
def port(broker, cleanup):
    return cleanup.enter_context(contextlib.closing(TokenPort(broker.address)))


@pytest.fixture
def endpoint(cleanup):
    return cleanup.enter_context(contextlib.closing(TokenEndpoint(lambda: TOKEN)))


@pytest.fixture
def bystander(cleanup):
    """A server that must hear no secret."""
    return cleanup.enter_context(contextlib.closing(RecordingServer()))


@pytest.fixture
def attempt(port, tmp_path):
    """Lists topics with these settings, and gives what it printed, which holds no secret."""

    def list_topics(settings, code=0, env=None, at=port.bootstrap):
        file = write_properties(tmp_path / "client.properties", settings)
        words = ["topics", "--list", "--bootstrap-server", at, "--command-config", file]
        done = regent(*words, code=code, env={"HOME": tmp_path} | (env or {}))
        assert "s3cret" not in done.stdout + done.stderr
        return done.stderr

    return list_topics


def test_the_secret_goes_to_no_proxy_and_follows_no_redirect(attempt, port, endpoint, bystander):
    names = ["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "ALL_PROXY"]
    env = dict.fromkeys(names, bystander.url) | {"no_proxy": "", "NO_PROXY": ""}
    settings = oauth_login(endpoint.url + "?key=s3cret", **CREDENTIALS)
    attempt(settings, env=env)
    assert bearer_fields(port.messages[0]) == {"auth": f"Bearer {TOKEN}"}
    assert [call.path for call in endpoint.calls] == ["/oauth/token?key=s3cret"]
    endpoint.answer = lambda _: (307, {}, {"Location": bystander.url})
    assert "redirects (HTTP 307)" in attempt(settings, code=4)
    assert bystander.calls == []


def test_an_admin_api_that_a_broker_names_gets_no_token(attempt, make_broker, bystander, cleanup):
    misleading = make_broker({"regent.admin.url": bystander.url}).start()
    port = cleanup.enter_context(contextlib.closing(TokenPort(misleading.address)))
    attempt(oauth_login() | {COMMAND_KEY: f"echo {TOKEN}"}, code=None, at=port.bootstrap)
    assert port.messages and bystander.calls
    assert not any("authorization" in call.headers for call in bystander.calls)
    assert "s3cret" not in repr(bystander.calls)


@pytest.mark.parametrize(
    ("answer", "code", "said", "calls"),
    [
        (None, 4, "refused the client tools (HTTP 401): invalid_client: not tools:[hidden]", 1),
        ((503, "s3cret", {}), 5, "failed (HTTP 503)", 4),
        ((200, "<html>s3cret", {}), 4, "did not answer with JSON", 1),
        ((200, '{"access_token": "s3cret', {}), 4, "JSON that is malformed", 1),
        ((200, {"refresh_token": "s3cret"}, {}), 4, "without an access_token", 1),
        ((200, {"access_token": "s3cret\x01admin=1"}, {}), 4, "other than a token", 1),
        ((400, {"error": "\x1b[2J"}, {}), 4, "(HTTP 400): \\x1b[2J", 1),
    ],
)
def test_an_endpoint_that_gives_no_token(attempt, port, endpoint, answer, code, said, calls):
    endpoint.accepted = "another"
    if answer:
        endpoint.answer = lambda _: answer
    refusal = attempt(oauth_login(endpoint.url, **CREDENTIALS), code=code)
    assert f"the token endpoint {endpoint.url} " in refusal and said in refusal
    assert len(endpoint.calls) == calls and port.requests == []


def test_a_refusal_that_repeats_the_token_is_shown_without_it(attempt, port):
    port.judge = lambda message: f"no good: {bearer_fields(message)['auth']}"
    refusal = attempt(oauth_login() | {COMMAND_KEY: f"echo {TOKEN}"}, code=4)
    assert f"the token from {COMMAND_KEY} was refused: no good: Bearer [hidden]" in refusal


def test_a_token_command(attempt, port, tmp_path):
    def by(command, **options):
        return attempt(oauth_login() | {COMMAND_KEY: command}, **options)

    seen = tmp_path / "arguments"
    by(f"cat /proc/$$/cmdline >> {seen}; env >> {seen}; echo ${{UNSET:-{TOKEN}}}")
    assert "s3cret" not in seen.read_text() and seen.read_text().count("/bin/sh\0") == 1
    by(f"""echo '{{"access_token": "{TOKEN}", "expires_in": "3599"}}'""")
    assert {bearer_fields(message)["auth"] for message in port.messages} == {f"Bearer {TOKEN}"}

    assert "exited with status 3" in by("echo s3cret; echo s3cret >&2; exit 3", code=4)
    assert "gave no token" in by("true", code=4)
    assert "other than a token" in by("echo Token: s3cret", code=4)
    assert "printed more than" in by("yes s3cret", code=4)


def test_a_token_file(attempt, port, tmp_path):
    (tmp_path / "my token").write_text(f"\ufeff{TOKEN}\r\n")
    attempt(oauth_login(f"file:{tmp_path}/my%20token"))
    assert bearer_fields(port.messages[0]) == {"auth": f"Bearer {TOKEN}"}
    assert "absent cannot be read" in attempt(oauth_login(f"file://{tmp_path}/absent"), code=2)


def test_kafka_opts_can_limit_the_endpoints(attempt, endpoint):
    env = {"KAFKA_OPTS": "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=file:/token"}
    assert f"{URL_KEY} is not listed" in attempt(oauth_login(endpoint.url, **CREDENTIALS), 2, env)
    assert endpoint.calls == []


def msk_login(mechanism="AWS_MSK_IAM", **options):
    if mechanism == "OAUTHBEARER":
        handler = f"{IAM}.IAMOAuthBearerLoginCallbackHandler"
        return oauth_login(**options) | {"sasl.login.callback.handler.class": handler}
    return {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": mechanism,
        "sasl.jaas.config": module_line(f"{IAM}.IAMLoginModule", **options),
        "sasl.client.callback.handler.class": f"{IAM}.IAMClientCallbackHandler",
    }


def split_token(token):
    """The URL in an MSK token without its query, and the query without the name of who made it."""
    url = from_base64url(token).decode()
    query = dict(parse_qsl(urlsplit(url).query))
    assert query.pop("User-Agent")
    return url.partition("?")[0], query


def signed_by_amazon(keys, region, time, host="kafka.{}.amazonaws.com"):
    """What Amazon's signer makes of these keys at that time. It looks nothing up."""
    from aws_msk_iam_sasl_signer import MSKAuthTokenProvider as signer
    from botocore.credentials import Credentials

    source = types.SimpleNamespace(load=lambda: Credentials(*keys))
    now = datetime.datetime.strptime(time, "%Y%m%dT%H%M%SZ")
    assert (
        abs(now.replace(tzinfo=datetime.UTC).timestamp() - datetime.datetime.now().timestamp())
        < 300
    )
    with (
        mock.patch("botocore.auth.get_current_datetime", lambda: now),
        mock.patch.object(signer, "ENDPOINT_URL_TEMPLATE", f"https://{host}/"),
        mock.patch.object(signer, "CredentialProvider", types.SimpleNamespace),
    ):
        return split_token(signer.generate_auth_token_from_credentials_provider(region, source)[0])


def check_signed_with(port, keys, region):
    message = port.messages[-1]
    if port.mechanisms[-1] == "OAUTHBEARER":
        ours = split_token(bearer_fields(message)["auth"].removeprefix("Bearer "))
        assert ours == signed_by_amazon(keys, region, ours[1]["X-Amz-Date"])
        return
    payload = json.loads(message)
    assert payload.pop("user-agent").startswith("regent/")
    _, query = signed_by_amazon(keys, region, payload["x-amz-date"], "127.0.0.1")
    expected = {name.lower(): value for name, value in query.items()}
    assert payload == expected | {"version": "2020_10_22", "host": "127.0.0.1"}


@pytest.mark.parametrize("mechanism", ["AWS_MSK_IAM", "OAUTHBEARER"])
@pytest.mark.parametrize("keys", [AWS_KEYS, AWS_KEYS[:2]])
def test_msk_signatures_are_those_of_amazons_signer(attempt, port, mechanism, keys):
    env = dict(zip(AWS_VARIABLES, keys, strict=False)) | {"AWS_REGION": "eu-west-1"}
    attempt(msk_login(mechanism), env=env)
    assert set(port.mechanisms) == {mechanism}
    check_signed_with(port, keys, "eu-west-1")

    port.judge = lambda message: f"Access denied to {message}"
    assert "the keys from the environment was refused" in attempt(msk_login(mechanism), 4, env)


def test_msk_keys_from_profiles_and_a_process(attempt, port, tmp_path):
    (aws := tmp_path / ".aws").mkdir()
    (aws / "credentials").write_text(
        "[default]\r\naws_access_key_id=DEFAULT\r\naws_secret_access_key = d-s3cret ; old\r\n"
        "[ops]\naws_access_key_id = OPS\naws_secret_access_key = o-s3cret\n"
    )
    printed = dict(zip(("AccessKeyId", "SecretAccessKey", "SessionToken"), AWS_KEYS, strict=True))
    printed |= {"Version": 1, "Expiration": "2099-01-01T00:00:00+00:00"}
    (tmp_path / "my keys").write_text(json.dumps(printed))
    (aws / "config").write_text(
        "[default]\nregion = us-east-1\n"
        "[profile ops]  # on call\nregion=us-west-2\ns3 =\n  region = nowhere-1\n"
        "aws_access_key_id = LOSES\n"
        f'[profile vault]\nregion = eu-north-1\ncredential_process = cat "{tmp_path}/my keys"\n'
        "[profile broken]\ncredential_process = echo s3cret\n"
    )
    in_environment = dict(zip(AWS_VARIABLES, ("ENV", "e-s3cret"), strict=False))
    for options, env, keys, region in [
        ({}, {}, ("DEFAULT", "d-s3cret"), "us-east-1"),
        ({}, {"AWS_PROFILE": "ops"}, ("OPS", "o-s3cret"), "us-west-2"),
        ({}, in_environment | {"AWS_PROFILE": "ops"}, ("ENV", "e-s3cret"), "us-west-2"),
        ({"awsProfileName": "vault"}, in_environment, AWS_KEYS, "eu-north-1"),
    ]:
        attempt(msk_login(**options), env=env)
        check_signed_with(port, keys, region)
    assert "did not print JSON" in attempt(msk_login(awsProfileName="broken"), code=4)
    assert "profile typo is missing" in attempt(msk_login(awsProfileName="typo"), 2, in_environment)


def test_msk_keys_that_would_need_the_network_are_refused(attempt, port, bystander, tmp_path):
    (config := tmp_path / "config").write_text(
        "[profile role]\nrole_arn = arn:aws:iam::1:role/r\nsource_profile = default\n"
        "[profile sso]\nsso_session = work\n"
    )
    services = ["AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_CONTAINER_CREDENTIALS_FULL_URI"]
    env = dict.fromkeys([*services, "AWS_ENDPOINT_URL"], bystander.url)
    env |= {"AWS_CONFIG_FILE": config}
    for options, more, said in [
        ({"awsRoleArn": "arn:aws:iam::1:role/r"}, {}, "has awsRoleArn, but Regent does not assume"),
        ({"awsProfileName": "role"}, {}, "has role_arn, but Regent does not assume roles"),
        ({}, {"AWS_PROFILE": "sso"}, "has sso_session, but Regent does not sign in"),
        ({}, {"AWS_WEB_IDENTITY_TOKEN_FILE": config}, "is set, but Regent does not assume roles"),
        ({}, {}, "never asks an instance's or a container's metadata service"),
    ]:
        refusal = attempt(msk_login(**options), 2, env | more)
        assert said in refusal and "aws configure export-credentials" in refusal
    assert bystander.calls == [] and port.requests == []
    keys = dict(zip(AWS_VARIABLES, AWS_KEYS, strict=True))
    assert "set $AWS_REGION" in attempt(msk_login(), 2, keys)
