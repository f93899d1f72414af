"""Unmodified architectures draw no finding, and mistakes planted in them do."""

import inspect
import re
import sys

import named_mlir as nm
import pytest
import timm
import torch
import torchvision
import transformers

from findings import assert_silent

ENVIRONMENTS = ["peers"]

# Those of the libraries, about their own code.
pytestmark = pytest.mark.filterwarnings("ignore")

SIZES = {
    32: "d_model embedding_size hidden_size n_embd",
    48: "d_ff decoder_ffn_dim encoder_ffn_dim intermediate_size moe_intermediate_size",
    2: """decoder_layers encoder_layers n_layer num_experts_per_tok num_hidden_layers
        num_key_value_heads num_layers""",
    4: """decoder_attention_heads encoder_attention_heads n_head num_attention_heads
        num_experts num_heads num_local_experts""",
    8: "d_head d_kv head_dim rotary_dim",
    99: "vocab_size",
    0: "pad_token_id",
}
TEXT = """albert bart bert bloom deberta-v2 falcon gemma2 gpt2 gpt_neox gptj jetmoe llama
longformer mamba mistral mixtral mobilebert mpt opt phi qwen3_moe roformer rwkv t5 xglm
xlnet"""
IMAGES = """beit_base_patch16_224 botnet26t_256 cait_xxs24_224 coat_tiny convnext_atto
crossvit_tiny_240 davit_tiny efficientnet_b0 eva02_tiny_patch14_224 halonet26t
lambda_resnet26t levit_128s maxvit_pico_rw_256 mixer_s32_224 mobilevit_xxs nest_tiny
res2net50_48w_2s resnest14d swin_tiny_patch4_window7_224 tnt_s_patch16_224
twins_svt_small vit_tiny_patch16_224 volo_d1_224 xcit_nano_12_p16_224"""


def make_text_model(kind, **options):
    default = transformers.AutoConfig.for_model(kind)
    sizes = {
        key: size
        for size, keys in SIZES.items()
        for key in keys.split()
        if key in vars(default)
    }
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **sizes)
    ids = torch.randint(3, 90, (4, 4))
    kwargs = {"input_ids": ids, "attention_mask": torch.ones_like(ids).tril(1)}
    if config.is_encoder_decoder:
        kwargs["decoder_input_ids"] = ids
    return transformers.AutoModel.from_config(config, **options), kwargs


def check_text(model, kwargs):
    names = {"*_ids": "batch time", "attention_mask": "batch time"}
    if "decoder_input_ids" in kwargs:
        names["decoder_input_ids"] = "batch target"
    return nm.check(model, kwargs=kwargs, names=names, independent="batch")


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("kind", TEXT.split())
def test_text(kind, training):
    model, kwargs = make_text_model(kind)
    report = check_text(model.train(training), kwargs)
    assert_silent(report)
    assert report.results[0][0] == "batch"


def check_images(model, size, spec="batch channel height width"):
    images = torch.empty(2, *size, device="meta")
    report = nm.check(model.eval().to("meta"), images, names=spec, independent="batch")
    assert_silent(report)
    assert report.results[0][0] == "batch" and not report.losses


@pytest.mark.parametrize("kind", IMAGES.split())
def test_timm(kind):
    with torch.device("meta"):
        model = timm.create_model(kind)
    check_images(model, model.pretrained_cfg["input_size"])


@pytest.mark.parametrize(
    "kind", ["lraspp_mobilenet_v3_large", "shufflenet_v2_x0_5", "s3d"]
)
def test_torchvision(kind):
    options = {"weights_backbone": None} if kind.startswith("lraspp") else {}
    with torch.device("meta"):
        model = torchvision.models.get_model(kind, **options)
    size = (3, 16, 224, 224) if kind == "s3d" else (3, 224, 224)
    check_images(model, size, "batch channel ... height width")


MUTATIONS = {
    "mask": (r"dim=-1", "dim=-2"),
    "collision": (r"attn_output\.transpose\(1, 2\)", "attn_output"),
}


@pytest.mark.parametrize("rule", MUTATIONS)
@pytest.mark.parametrize("kind", ["bert", "gemma2", "gpt2", "llama", "mixtral", "opt"])
def test_a_planted_mistake(kind, rule, monkeypatch):
    model, kwargs = make_text_model(kind, attn_implementation="eager")
    before = model.eval()(**kwargs)[0]
    module = sys.modules[type(model).__module__]
    scope = dict(vars(module))
    exec(
        re.sub(*MUTATIONS[rule], inspect.getsource(module.eager_attention_forward)),
        scope,
    )
    monkeypatch.setattr(
        module, "eager_attention_forward", scope["eager_attention_forward"]
    )
    assert not torch.allclose(model(**kwargs)[0], before, atol=1e-6)
    assert [x.rule for x in check_text(model, kwargs).findings] == [rule]
