"""Units that each stand for a point among the inputs: radial basis units and Kohonen maps."""

from playground.topic import Topic

TOPIC = Topic(
    __name__,
    examples=("rbf", "kohonen", "kohonen-digits"),
    layers={"prototypes": "layers"},
    operators={
        "playground.RadialBasis": "onnx:radial_basis",
        "playground.KohonenMap": "onnx:kohonen_map",
    },
    views={"prototypes": "views.grid:MapView"},
    overlays={"prototypes": "views.overlay:Prototypes"},
    concerns=lambda document: any(
        stage.nodes[0].kind.tag() in ("radial_basis", "kohonen")
        for stage in document.plan.stages[1:]
    ),
    rank=2,
)
