import json
from pathlib import Path

import pytest

from lsi import readers
from lsi.readers import secrets
from lsi.readers.secrets import recognise

KEY = "-----BEGIN {0}-----\n{1}b3BlbnNzaC1rZXktdjEAAAAA\n-----END {0}-----\n".format
PEM = KEY("RSA PRIVATE KEY", "")

SECRETS = {
    "deploy": KEY("OPENSSH PRIVATE KEY", ""),
    "old.txt": KEY("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n\n"),
    "me.asc": KEY("PGP PRIVATE KEY BLOCK", "Version: GnuPG v2\n\n").replace("\n", "\r\n"),
    "work.ovpn": f"client\nremote vpn.example 1194\n<key>\n{PEM}</key>\n",
    "putty.txt": "PuTTY-User-Key-File-3: ssh-rsa\nEncryption: none\n",
    "project-4f2a.json": json.dumps({"type": "service_account", "private_key": PEM}),
    "aws": "[default]\naws_access_key_id = AKIA1234\naws_secret_access_key = wJalr/K7MDENG\n",
    "cluster": "apiVersion: v1\nkind: Config\nusers:\n- user:\n    token: s3cr3tvalue\n",
    "settings.txt": "# live\nexport DB_HOST=db\nexport DB_PASSWORD='Tr0ub4dor&3'\n",
    "app.conf": "DATABASE_URL=postgres://app:Tr0ub4dor@db/app\n",
    "app.ini": "[mail]\r\nuser = me\r\nsmtp_pass = Tr0ub4dor\r\n",
    "wg0.conf": "[Interface]\nPrivateKey = yAnz5TF+lXXJte14tji3zlMNq+hd2rYU=\n",
    "docker.json": '{"auths": {"registry.example": {"auth": "bWU6aHVudGVyMg=="}}}',
    "settings.xml": "<server>\n<username>me</username>\n<password>hunter22</password>\n</server>",
    "logins": "machine ftp.example login me password hunter\n",
    "export.csv": "name,url,username,password,note\nbank,https://bank.example,me,hunter,\n",
    "firefox.csv": '"url","username","password","httpRealm"\n"https://a.example","me","pw",\n',
    "vault.csv": "folder,name,login_uri,login_username,login_password\n,a,a.example,me,pw\n",
    "konten.csv": "Konto;Benutzer;Passwort\nBank;ich;geheim\n",
    "vault.json": '{"encrypted": false, "folders": [], "items": [{"login": {"password": "x"}}]}',
    "state.json": '{"version": 4, "terraform_version": "1.9.0", "resources": []}',
    "server.md": "# Server\n\nuser: me\npassword: Tr0ub4dor\n",
    "token.txt": "ghp_" + "a1B2" * 9 + "\n",
    "shop.sh": "export STRIPE_KEY=sk_live_" + "a1B2" * 6 + "\nexport PORT=80\n",
    "wp-config.php": "<?php\ndefine( 'DB_NAME', 'wp' );\ndefine( 'DB_PASSWORD', 'x8Kd92!lq' );\n",
    "cookies.txt": "# Netscape HTTP Cookie File\n.a.example\tTRUE\t/\tTRUE\t0\tsid\tabc123\n",
    "github-recovery-codes.txt": "a1b2c-3d4e5\n",
    **dict.fromkeys(["a.ppk", "credentials", "secrets.yaml", "env.production", "a.tfvars"], "x"),
}
HARMLESS = {
    "passwords.md": "# Passwords\n\nPassword: use a long one.\nNever send a password by mail.\n",
    "ssh.md": "A key starts with -----BEGIN RSA PRIVATE KEY----- and must stay private.\n",
    "howto.txt": "It looks so:\n-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkq...\n",
    "tips.txt": "Name, address, password\nare what a thief wants from you.\n",
    "ci.yml": "name: test\nenv:\n  token: ${{ secrets.TOKEN }}\n  password: $DB_PASSWORD\n",
    "de.json": '{"login": "Anmelden", "password": "Passwort"}',
    "lexer.py": "token = next_token\npassword = getpass()\nsecret = os.environ['SECRET']\n",
    "tickets.csv": "id,summary,category\n1,I forgot mine,password\n2,It jams,printer\n",
    "users.csv": "id,comment,forgot_password\n1,It took long,true\n2,Fine,false\n",
    "METADATA": "Name: x\nVersion: 1.0\nBadge: https://ci.example/b.svg?token=Pk8G9gg3y9\n",
    "trip.md": "- flight: BA123\n- hotel: Ritz\n- pass: 3-day-rail\n",
    "soup.md": "---\ntitle: Soup\nsecret: smoked-paprika\n---\nBoil it.\n",
    "es.json": '{"login": "Entrar", "password": "Contraseña"}',
    "de.yml": "de:\n  password: Passwort:\n  forgot_password: Zurücksetzen\n",
    "names.py": "sep_token = 'SEP_TOKEN'\nPASSWORD = DEFAULT_PASSWORD\n",
    "hub.py": "download = hf_hub_download_with_retries\n",
    "env.py": "import os\n",
    "credentials.md": "I hold a degree in law.\n",
    "guide.asc": "= A guide\n\nWritten in AsciiDoc.\n",
    "id_rsa.pub": "ssh-rsa AAAAB3NzaC1yc2E me@home\n",
}


@pytest.mark.parametrize("name", SECRETS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_secrets_are_recognised(name, encoding):
    assert recognise(name, SECRETS[name].encode(encoding))


@pytest.mark.parametrize("name", HARMLESS)
def test_talk_of_secrets_is_no_secret(name):
    assert recognise(name, HARMLESS[name].encode()) == ""


def test_a_secret_is_read_only_when_named(read):
    assert read("deploy", PEM, named=False).reason == "a private key: name it to index it"
    assert read("deploy", PEM, named=True).document.text.strip() == PEM.strip()


def test_a_key_far_into_a_file_is_found(read):
    assert "private key" in read("long.txt", "many words\n" * 9000 + PEM, named=False).reason


def test_a_key_in_one_record_costs_only_that_record(read):
    records = [{"text": "the printer jams"}, {"text": f"here is mine: {PEM}"}]
    found = read("chat.jsonl", "\n".join(map(json.dumps, records)), named=False)
    assert [document.text for document in found.documents] == ["the printer jams"]
    assert found.reasons == ["row 2: a private key: name the file to index it"]


@pytest.mark.parametrize(
    "field",
    [
        {"passphrase": "correct horse battery staple"},
        {"password": 4815},
        {"password": 4815.0},
        {"Password ": "hunter"},
    ],
)
def test_a_password_in_a_record_is_withheld_whatever_it_looks_like(read, field):
    records = [{"notes": "the account at our bank", **field}, {"notes": "the old printer jams"}]
    found = read("logins.jsonl", "\n".join(map(json.dumps, records)), named=False)
    assert [document.text for document in found.documents] == ["the old printer jams"]
    assert found.reasons == ["row 1: a password: name the file to index it"]
    assert len(read("logins.jsonl", named=True).documents) == 2


def test_a_table_that_is_left_out_for_its_passwords_says_so(read):
    staff = "name,notes,password\nAnn,sits by the big window,hunter\n"
    reason = read("staff.csv", staff, named=False).reason
    assert reason == "a table with a password column: name it to index it"


def test_an_update_erases_the_passwords_that_version_2_let_in(run, write, monkeypatch):
    login = {"text": "the account at our bank", "password": 48151623}
    write({"d/logins.jsonl": json.dumps(login), "d/note.txt": "the old printer jams"})
    with monkeypatch.context() as earlier:
        earlier.setattr(readers, "VERSION", 2)
        earlier.setattr(secrets, "in_document", lambda _: "")
        run("index", "d")
    assert run("info", "--json").json["documents"] == 2
    run("index")
    assert run("info", "--json").json["documents"] == 1
    assert b"48151623" not in Path("index/lsi.db").read_bytes()
