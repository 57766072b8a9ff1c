-- One exchange in format 1 of the store. Every later version must read it, so this file never changes.
INSERT INTO sessions (id, name, kind, started_at) VALUES (1, 'Old', 'app', 1700000000000);
INSERT INTO exchanges (id, session, stored_at, open) VALUES (1, 1, 1700000000000, 0);
INSERT INTO segments (id, exchange, outline) VALUES (1, 1, x'789c7d91c14ec3300c86dfc5e7d02cd5a6a2de10470e4362b76987d0786b519a84c4198c69ef8ed34d1b42889eece473f2e5ef1112e948681e085ad5cc6e9f0093a3a6c13bdea8ab85008adaa5e02393d01305a92a0502a2cf84d0ba6c2d37f89e3131718411a9f786d9e7e5cb8ab91ced65b09572f4066d458ccabd925daf49767e0c16cb8589e91eb5c198a05dafe1d13b424777ab4340ded221d8a19bd4e45b62bfcd46c0ab3787726b1abeb04c35735ea4619c9a19d73b1d4ab9399d046c7dfcd0d1a0b969f3c35cc2e904d29419ad4b06e766859fe5d1cba7ffc5883189fbb29228a21e2733cda3f33f0495b8573f1c9baa5e0855ff32e594863dc69b29c349efa60946397a8e8db5e1925ed1d8eac1e678fd251caebb0e384fe7f2f40dbbeca6b2');
INSERT INTO pieces (id, hash, data) VALUES (1, x'87d6eb7d2c1e2c50661b68e61075edae901547747e190df5d9f4d633c6aede81', x'789c0dcab10dc0200c04c05dbe660226c80e510a445e696c2cd9a642ec1edad32da8bd1454280a229d4d51d3270b9411ed63a0de0b6ec2b366d04fec3692230f5c1431ec67ff9c8118f1');
INSERT INTO pieces (id, hash, data) VALUES (2, x'dcf23fd1572c664ffa97ee75f135e03285bff4b8675f1a7488a50231c824c208', x'789c4b492c49b452a8564acec8cf4c4e2d56b28aae56cacc4b49ad50b232d0514a49cd294954b2024ae7e795a4e695285929b915e5e72aa4e517e5269628e4e7a52ad5d6c6d6727101005e7d17db');
INSERT INTO pieces (id, hash, data) VALUES (3, x'2a57bfc27029fdbb220d2611bfde56e20d79882fd58a695f50151eccea6e84f1', x'789c4b492c49b452a8564acec8cf4c4e2d56b28aae56cacc4b49ad50b232d0514a49cd294954b2aaaed5514acbcccb2cce882f4a4d2ccecf53b2522a2ec92f50aa8dade5e24a011b11ede2efe71acbc5050064871a81');
INSERT INTO pieces (id, hash, children) VALUES (4, x'1ec518aa91914bef2fc095e8440d7b2fb1af764e61f3044d2641b8eed7a644d5', '[2,3]');
INSERT INTO bodies (segment, side, piece) VALUES (1, 'request', 1), (1, 'response', 4);
INSERT INTO summaries (exchange, derivation, summary) VALUES (1, 0, '{}');
PRAGMA user_version = 1;
